#pragma once

#include <memory>
#include <optional>

#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/collisions/monte_carlo_collisions.hpp"
#include "kernels/diagnostics/state_view.hpp"
#include "kernels/engine/persistent/kernel.hpp"

namespace tonks {

/// The host side of the persistent kernel. It takes many steps in one launch. The results are bitwise
/// identical to the results of single steps.
class PersistentStepper {
 public:
  /// `allowed`: whether the device is a GPU, and there is no obstacle.
  PersistentStepper(const RunContext& run, bool allowed, const FieldSolver& solver,
                    std::vector<Population>& populations, const ParticleBoundaries& boundaries,
                    const MonteCarloCollisions& collisions);

  /// An obstacle that belongs to no stage.
  static std::optional<std::string> obstacle(const RunContext& run);
  /// The largest number of steps in one launch that the output of a problem allows.
  static i64 longest_launch(const Problem& problem);

  /// Whether a launch from `step` on is worth planning.
  [[nodiscard]] bool can_start(i64 step, i64 end) const;
  /// Plans a launch that starts at `step`, and returns whether the particles fit. Each SlotCounter must be
  /// synchronized. The launch ends at `end`, or at the first step whose output needs more than the fields and
  /// the history.
  bool prepare(i64 step, i64 end);
  [[nodiscard]] i64 planned_end() const { return task_.end; }
  /// Runs the planned launch, and returns the step that it reached. Waits for the device.
  i64 run(const HistoryFrames& history);

  /// The potential of each step of the last launch, if the history or a time average needs it.
  [[nodiscard]] PotentialView potential_frames() const;
  /// The present `state`, with the fields of each step of the last launch, if a time average needs them.
  [[nodiscard]] std::optional<StateView> frames(StateView state) const;

  /// The ionisations that led to each step of the last launch, or null if no time average needs them.
  [[nodiscard]] const u64* ionization_frames() const {
    return task_.ionizations.stride > 0 ? task_.ionizations.counts : nullptr;
  }

 private:
  [[nodiscard]] i64 end_of_launch(i64 step, i64 end) const;
  [[nodiscard]] PersistentTask plan(i64 step, i64 end) const;
  Frames make_frames();
  IonizationFrames make_ionization_frames(i64 step, i64 end);

  Device& device_;
  const Problem& problem_;
  const FieldSolver& solver_;
  std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  const MonteCarloCollisions& collisions_;
  std::unique_ptr<PersistentKernel> kernel_;  ///< null if the persistent kernel is not used
  PersistentTask task_{};
  Buffer<double> potentials_;
  Buffer<u64> reduction_;
  Buffer<Absorption> absorptions_;
  Buffer<PersistentResult> result_;
  Buffer<double> frame_values_;
  Buffer<u64> frame_charges_;
  Buffer<u64> frame_ionizations_;
  Buffer<ChargeSource> frame_sources_;
  i64 frames_ = 0;
  bool fitted_ = true;  ///< whether the last plan fitted the GPU
};

}  // namespace tonks
