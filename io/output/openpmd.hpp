// Writes fields and particles in the standard openPMD 1.1, with one HDF5 file for each step.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "core/problem/problem.hpp"
#include "core/problem/snapshot.hpp"

namespace tonks {

inline constexpr const char* kOpenPmdFolder = "openpmd";

/// Writes one file into an output folder, and returns its path. `fields` holds the arrays of the first entry
/// of Output::fields. `samples` has one entry for each species. Either list may be empty.
std::filesystem::path write_openpmd(const std::filesystem::path& folder, const Problem& problem, i64 step,
                                    const std::vector<FieldArray>& fields,
                                    const std::vector<ParticleSample>& samples);

/// The openPMD files of an output folder, by step.
std::multimap<i64, std::filesystem::path> find_openpmd(const std::filesystem::path& folder);

}  // namespace tonks
