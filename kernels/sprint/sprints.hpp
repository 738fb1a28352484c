#pragma once

#include <optional>

#include "kernels/plasma.hpp"
#include "kernels/sprint/sprinter.hpp"
#include "kernels/surfaces/surfaces.hpp"

namespace tonks {

/// Takes runs of steps with a device's Sprinter, to the same bits as single steps.
class Sprints {
 public:
  Sprints(Device& device, const Problem& problem, const FieldSolver& solver, const Surfaces& surfaces,
          const Gases& gases);

  /// Whether there is a sprint from `step`. It goes up to `end` at most, and as long as no output needs more
  /// of its steps than their fields.
  bool prepare(const std::vector<Population>& populations, i64 step, i64 end);
  /// Takes that sprint, and returns the step reached. Waits for the device.
  i64 run(std::vector<Population>& populations);

  /// The steps of the last sprint, if a mean needs them.
  [[nodiscard]] std::optional<Plasma> frames(const std::vector<Population>& populations) const;

 private:
  /// The first step from `step` on that has to be a single one.
  [[nodiscard]] i64 next_single(i64 step) const;
  [[nodiscard]] SprintTask plan(const std::vector<Population>& populations, i64 step, i64 end) const;
  Frames make_frames(const std::vector<Population>& populations);

  Device& device_;
  const Problem& problem_;
  const FieldSolver& solver_;
  const Surfaces& surfaces_;
  const Gases& gases_;
  Sprinter* sprinter_;  ///< null if the problem or the device has no sprints
  SprintTask task_{};
  Buffer<double> potentials_;
  Buffer<u64> board_;
  Buffer<Absorption> absorptions_;
  Buffer<SprintResult> result_;
  Buffer<double> frame_values_;
  Buffer<u64> frame_shares_;
  Buffer<ChargeSource> frame_sources_;
  i64 frames_ = 0;
};

}  // namespace tonks
