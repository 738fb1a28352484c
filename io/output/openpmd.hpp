// Fields and particles by the standard openPMD 1.1, as one HDF5 file for each step.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "core/problem/problem.hpp"
#include "core/problem/snapshot.hpp"

namespace tonks {

inline constexpr const char* kOpenPmdFolder = "openpmd";

/// Writes into an output folder, and returns the file. `fields` are those of Output::fields' first, and
/// `samples` are by species. Either may be empty.
std::filesystem::path write_openpmd(const std::filesystem::path& folder, const Problem& problem, i64 step,
                                    const std::vector<FieldArray>& fields,
                                    const std::vector<ParticleSample>& samples);

/// Those of an output folder, by step.
std::multimap<i64, std::filesystem::path> find_openpmd(const std::filesystem::path& folder);

}  // namespace tonks
