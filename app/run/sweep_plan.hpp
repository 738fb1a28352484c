// The runs of a sweep, and the table of their results.
#pragma once

#include <filesystem>
#include <map>

#include "io/deck/value_list.hpp"

namespace tonks {

inline constexpr const char* kSweepFile = "sweep.csv";

struct SweepRun {
  std::string folder;               ///< it follows from the values, so a longer list finds its earlier runs
  std::vector<std::string> values;  ///< one for each list
  std::string status = "waiting";   ///< or "running", "finished", "stopped" or "failed"
};

/// All combinations of the values. The last list varies fastest. Throws a UsageError.
std::vector<SweepRun> plan_sweep(const std::vector<ValueList>& lists);

/// The sweep.csv of a folder. A finished run has the means of its cycles.csv, or else the last row of its
/// history.
class SweepTable {
 public:
  SweepTable(std::filesystem::path folder, std::vector<ValueList> lists)
      : folder_(std::move(folder)), lists_(std::move(lists)) {}

  /// Whether the folder has a sweep.csv. Throws a UsageError if that is not from a sweep.
  [[nodiscard]] bool exists() const;
  /// The column `run` of the present file.
  [[nodiscard]] std::vector<std::string> listed_runs() const;
  void write(const std::vector<SweepRun>& runs);

 private:
  using Results = std::vector<std::pair<std::string, double>>;

  const Results& results_of(const SweepRun& run);

  std::filesystem::path folder_;
  std::vector<ValueList> lists_;
  std::map<std::string, Results> results_;  ///< of the finished runs, by folder
};

}  // namespace tonks
