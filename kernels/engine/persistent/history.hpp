#pragma once

#include "kernels/collisions/monte_carlo_collisions.hpp"
#include "kernels/diagnostics/field_history.hpp"
#include "kernels/engine/persistent/kernel.hpp"
#include "kernels/push/particle_push.hpp"

namespace tonks {

/// The rows of the history within a launch of the persistent kernel. The kernel notes what each step adds to
/// the counters. This class sums these notes over the steps, and gives the rows to the stages.
class PersistentHistory {
 public:
  PersistentHistory(const RunContext& run, FieldSolver& solver, FieldHistory& fields, ParticlePush& push,
                    ParticleBoundaries& boundaries, MonteCarloCollisions& collisions)
      : run_(run),
        solver_(solver),
        fields_(fields),
        push_(push),
        boundaries_(boundaries),
        collisions_(collisions) {}

  /// The latest end of a launch from `step`, if the stages have room for `rows` more rows.
  [[nodiscard]] i64 latest_end(i64 step, i64 rows) const;
  /// Call this before a launch from `first` to `end`.
  HistoryFrames begin(i64 first, i64 end);
  /// Call this after the launch has reached `end`. `frames` has its potentials. Records the rows from the
  /// index `row` on, and returns their steps.
  std::vector<i64> finish(i64 end, const PotentialView& frames, i64 row);

 private:
  /// Returns the totals before each step, and adds all steps to the tallies.
  std::vector<SurfaceTally> sum_tallies(std::span<const StepRecord> records);
  void record_collisions(i64 steps, i64 row);
  [[nodiscard]] bool has_row(i64 frame) const {
    return run_.problem.output.history.schedule.due(first_ + frame);
  }

  RunContext run_;
  FieldSolver& solver_;
  FieldHistory& fields_;
  ParticlePush& push_;
  ParticleBoundaries& boundaries_;
  MonteCarloCollisions& collisions_;
  Buffer<StepRecord> records_;
  Buffer<StepRecord> host_records_;
  Buffer<CollisionCounts> events_;
  HistoryFrames frames_;
  i64 first_ = 0;
  std::vector<i64> created_;  ///< of each species, before the launch
};

}  // namespace tonks
