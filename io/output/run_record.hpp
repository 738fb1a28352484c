#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/portable.hpp"
#include "core/problem/worst_values.hpp"

namespace tonks {

/// The results of the last periods of cycles.csv.
struct StudyRecord {
  struct Mean {
    std::string name;
    double value;
    double error;  ///< the standard error
  };
  struct OfControl {
    std::string name;
    std::string constant;
    std::string hold;
    double target;
    bool is_reached;
  };

  i64 first_cycle = 0;
  i64 last_cycle = 0;
  std::optional<bool> is_steady{};  ///< only with time.until: whether the run has settled and averaged
  i64 settled_cycle = 0;
  std::vector<Mean> means{};
  std::vector<OfControl> controls{};

  /// The column must exist.
  [[nodiscard]] const Mean& operator[](const std::string& name) const {
    return *std::ranges::find(means, name, &Mean::name);
  }
};

/// The contents of run.json.
struct RunRecord {
  std::string status = "running";
  std::string version;
  std::string device;  ///< "cpu" or "gpu"
  std::string device_name;
  int ranks = 1;
  double imbalance = 0;  ///< (largest particle count of a rank)/(mean count) − 1
  i64 steps = 0;         ///< completed so far
  i64 first_step = 0;    ///< the step at which the run was last started or resumed
  double startup_seconds = 0;
  double loop_seconds = 0;
  std::vector<std::pair<std::string, double>> stage_seconds;
  i64 particle_steps = 0;
  std::size_t peak_bytes = 0;  ///< the maximum over the ranks
  std::optional<u64> state_hash;
  WorstValues worst;
  std::optional<StudyRecord> study;
  std::vector<std::string> warnings;
  std::vector<std::string> files;  ///< the written files that have user-defined names and are not in a series
  std::string error;

  void add_file(const std::string& name) {
    if (std::count(files.begin(), files.end(), name) == 0) files.push_back(name);
  }
};

void write_run_record(const std::filesystem::path& file, const RunRecord& record);

/// The status in a run.json. Empty if the file cannot be read.
std::string recorded_status(const std::filesystem::path& file);

/// The completed steps in a run.json, or −1 if the file cannot be read.
i64 recorded_steps(const std::filesystem::path& file);

/// The means and the steadiness in a run.json, if it has them.
std::optional<StudyRecord> recorded_study(const std::filesystem::path& file);

bool is_run_record(const std::filesystem::path& file);

/// The list `files` of a run.json. Skips entries that cannot be read or that point outside the folder.
std::vector<std::string> recorded_files(const std::filesystem::path& file);

/// The member "device" of a run.json. It is empty if the file cannot be read.
std::string recorded_device(const std::filesystem::path& file);

}  // namespace tonks
