#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// What run.json says.
struct RunRecord {
  std::string status = "running";
  std::string version;
  std::string device;  ///< "cpu" or "gpu"
  std::string device_name;
  int ranks = 1;
  double imbalance = 0;  ///< the fullest rank's particles over the mean, less 1
  i64 steps = 0;         ///< taken so far
  i64 first_step = 0;    ///< of the last start
  double startup_seconds = 0;
  double loop_seconds = 0;
  std::vector<std::pair<std::string, double>> stage_seconds;
  i64 particle_steps = 0;
  std::size_t peak_bytes = 0;  ///< of the rank that took most
  std::optional<u64> state_hash;
  std::vector<std::string> warnings;
  std::vector<std::string> files;  ///< those with names of the user's that no series lists
  std::string error;

  void add_file(const std::string& name) {
    if (std::count(files.begin(), files.end(), name) == 0) files.push_back(name);
  }
};

void write_run_record(const std::filesystem::path& file, const RunRecord& record);

/// Empty if it cannot be read.
std::string recorded_status(const std::filesystem::path& file);

bool is_run_record(const std::filesystem::path& file);

/// The `files` of a record, as far as it can be read and they lie within its folder.
std::vector<std::string> recorded_files(const std::filesystem::path& file);

}  // namespace tonks
