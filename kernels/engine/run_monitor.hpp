#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "core/base/archive.hpp"
#include "core/problem/history.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/diagnostics/stability.hpp"

namespace tonks {

/// The stage that detects numerical problems during a run. It warns once for each cause. It throws if the
/// results are invalid.
class RunMonitor {
 public:
  /// The number of steps between two checks of the stability.
  static constexpr i64 kCheckEvery = 500;

  RunMonitor(const RunContext& run, std::function<void(const std::string&)> warn)
      : run_(run), warn_(std::move(warn)), scratch_(run.device, std::ssize(run.problem.species)) {}

  /// Throws if the row is invalid, and must not be written.
  void require_valid(const HistoryRow& row) const;
  /// Checks a row of the history, after the row was written.
  void check_row(const HistoryRow& row);
  /// Waits for the device.
  void check_stability(i64 step, const std::vector<Population>& populations,
                       const ParticleBoundaries& boundaries);

  // The members of the concept Stage.
  static constexpr const char* kName = "the run monitor";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run) {
    return std::ssize(run.problem.species) * i64{sizeof(StabilityCounts)};
  }
  /// The persistent kernel stops for each check.
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  /// A restore repeats the warnings that were given before the checkpoint.
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  void check_collisions(const HistoryRow& row, int index);
  void check_energy(const HistoryRow& row);
  void warn_once(const std::string& key, int cause, i64 step, const std::string& finding);

  RunContext run_;
  std::function<void(const std::string&)> warn_;
  Buffer<StabilityCounts> scratch_;
  std::map<std::string, std::string> warnings_;  ///< by key and cause
  HistoryRow last_;
  double first_energy_ = -1;
};

}  // namespace tonks
