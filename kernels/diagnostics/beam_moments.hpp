#pragma once

#include "core/problem/history.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

class BeamDiagnostic {
 public:
  /// Adds the BeamSums of the particles with x(n) and v(n) to `sums`, which has one element for each bin of
  /// `axis`. Only the particles in `region` count. The result does not depend on their order or on the ranks.
  /// Waits for the device.
  void add(const Population& population, const Synchronizer& synchronizer, const HistogramAxis& axis,
           FormulaView region, std::span<BeamSums> sums);

 private:
  Buffer<u64> words_;
};

/// The stage that measures the moments of beams for the history.
class BeamHistory {
 public:
  BeamHistory(const RunContext& run, const std::vector<Population>& populations);

  // The members of the concept Stage. Unlike other stages, it waits for the device in each row.
  static constexpr const char* kName = "the moments of a beam in the history";
  static bool is_active(const Problem& problem) { return !problem.output.history.beams.empty(); }
  static i64 bytes(const RunContext& run) { return is_active(run.problem) ? Synchronizer::bytes(run) : 0; }
  void serialize(Archive& /*archive*/, i64 /*step*/) {}
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  /// The SlotCounter of each species must be synchronized.
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  const Problem& problem_;
  const std::vector<Population>& populations_;
  std::optional<Synchronizer> synchronizer_;
  BeamDiagnostic diagnostic_;
  std::vector<std::vector<BeamSums>> rows_;
};

}  // namespace tonks
