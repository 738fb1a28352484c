#pragma once

#include <memory>
#include <optional>

#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/diagnostics/state_view.hpp"
#include "kernels/engine/persistent/kernel.hpp"

namespace tonks {

/// The host's side of the persistent kernel. It takes many steps in one launch, to the same bits as single
/// steps.
class PersistentStepper {
 public:
  /// `allowed`: whether the device is a GPU, and nothing is an obstacle.
  PersistentStepper(const RunContext& run, bool allowed, const FieldSolver& solver,
                    std::vector<Population>& populations, const ParticleBoundaries& boundaries,
                    const MonteCarloCollisions& collisions);

  /// An obstacle that belongs to no stage.
  static std::optional<std::string> obstacle(const RunContext& run);
  /// The most steps of one launch that the output of a problem leaves room for.
  static i64 longest_launch(const Problem& problem);

  /// Plans a launch from `step`, and returns whether there is one. It ends at `end`, or at the first step of
  /// which an output needs more than the fields.
  bool prepare(i64 step, i64 end);
  /// Runs the planned launch, and returns the step that it reached. Waits for the device.
  i64 run();

  /// The fields of each step of the last launch, if a time average needs them.
  [[nodiscard]] std::optional<StateView> frames() const;

 private:
  [[nodiscard]] PersistentTask plan(i64 step, i64 end) const;
  Frames make_frames();

  Device& device_;
  const Problem& problem_;
  const FieldSolver& solver_;
  std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  const MonteCarloCollisions& collisions_;
  std::unique_ptr<PersistentKernel> kernel_;  ///< null if it is not used
  PersistentTask task_{};
  Buffer<double> potentials_;
  Buffer<u64> reduction_;
  Buffer<Absorption> absorptions_;
  Buffer<PersistentResult> result_;
  Buffer<double> frame_values_;
  Buffer<u64> frame_charges_;
  Buffer<ChargeSource> frame_sources_;
  i64 frames_ = 0;
};

}  // namespace tonks
