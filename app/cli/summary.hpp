#pragma once

#include <filesystem>
#include <string>

#include "core/problem/problem.hpp"
#include "io/output/run_record.hpp"

namespace tonks {

/// The closing lines of a run: its speed, the time of each stage, and the files to open.
std::string summarize(const Problem& problem, const RunRecord& record, const std::filesystem::path& folder);

/// The line of the summary that reports the load imbalance between the ranks.
std::string describe_imbalance(const RunRecord& record);

/// A folder as an operand of a command that the user can copy.
std::string folder_word(const std::filesystem::path& folder);

}  // namespace tonks
