// What tonks-verify prints and writes.
#pragma once

#include <string>
#include <vector>

#include "app/verify/case.hpp"

namespace tonks {

/// One case, run with one seed.
struct Trial {
  std::string name;
  u64 seed = 0;
  Measurements measurements{};
  std::string error{};  ///< the reason if there are no measurements
  std::vector<std::vector<std::string>> runs{};
  double seconds = 0;
  bool skipped = false;

  [[nodiscard]] bool passed() const;
};

/// A case that cannot be measured has failed. If `kept` is not empty, the output of the last run is copied to
/// this folder.
Trial run_trial(const Case& reference, const std::string& device, u64 seed,
                const std::filesystem::path& kept = {});

/// Whether at least one trial has passed, and no trial has failed.
bool all_passed(const std::vector<Trial>& trials);

std::string table_header();
/// A row for each measurement and, after a failure, the commands that repeat its runs.
std::string table_rows(const Trial& trial);

std::string json_report(const std::string& device, const std::vector<Trial>& trials);

}  // namespace tonks
