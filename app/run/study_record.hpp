#pragma once

#include "core/problem/problem.hpp"
#include "io/output/run_record.hpp"

namespace tonks {

/// Averages the last rows of the cycles.csv of a finished run: the settled periods, or else the last quarter.
/// Adds a warning for a state that is not steady, and for each control that has missed its target.
std::optional<StudyRecord> judge_study(const Problem& problem, const StudyStatus& status,
                                       const std::filesystem::path& folder,
                                       std::vector<std::string>& warnings);

}  // namespace tonks
