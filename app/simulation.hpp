#pragma once

#include <functional>
#include <vector>

#include "app/stage_clock.hpp"
#include "core/history_row.hpp"
#include "core/problem.hpp"
#include "kernels/measure.hpp"
#include "kernels/objects.hpp"
#include "kernels/plasma.hpp"
#include "kernels/population.hpp"
#include "kernels/ranks/pool.hpp"
#include "kernels/solve.hpp"
#include "kernels/sprint/sprints.hpp"
#include "kernels/surfaces/injector.hpp"
#include "kernels/track.hpp"

namespace tonks {

/// Whoever takes a run's results.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Called at a step that is part of a file, or after a sprint with the first of its steps.
  virtual void snapshot(i64 step, const Plasma& plasma) = 0;
  virtual void history(const HistoryRow& row) = 0;
  /// For each species, every Simulation::kVitalsEvery steps.
  virtual void vitals(i64 /*step*/, const std::vector<Vitals>& /*all*/) {}
  virtual void tracks(int species, i64 step, std::span<const ParticleRecord> points) = 0;
};

/// A plasma on a device, or on that of each rank, which all make the same calls. Between steps it holds x(n),
/// v(n − ½) and ρ(n).
class Simulation {
 public:
  static constexpr i64 kVitalsEvery = 500;

  /// Loads the particles, or restores a `checkpoint`. The device and the problem must outlive this.
  Simulation(Device& device, const Problem& problem, Archive* checkpoint = nullptr);

  /// Takes so many steps, of which the last step of the run only measures. Returns when the device is done.
  void advance(i64 steps, Observer& observer);
  /// Adds the row of the present step to the history, and ends the run there.
  void stop(Observer& observer);
  void save(Archive& archive);
  void show_vitals(Observer& observer);

  /// Whether the last step has been reached and measured.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] i64 step() const { return step_; }
  [[nodiscard]] i64 particle_steps() const { return particle_steps_; }
  [[nodiscard]] const std::vector<Population>& populations() const { return populations_; }
  [[nodiscard]] const StageClock& clock() const { return clock_; }

 private:
  void keep_rest(Archive& archive);
  void take_step(bool watched, Observer& observer);
  void collect(Observer& observer);
  bool sprint(i64 end, Observer& observer);
  Tally* observe(Observer& observer);
  void collide();
  void give_birth();
  void exchange();
  void sort();
  [[nodiscard]] bool full() const;

  Device& device_;
  const Problem& problem_;
  i64 step_;
  Objects objects_;
  FieldSolver solver_;
  std::vector<Population> populations_;
  Surfaces surfaces_;
  Gases gases_;
  Sprints sprints_;
  std::vector<Injector> injectors_;
  std::vector<i64> numbered_;  ///< see Injector::inject
  Pool pool_;
  HistoryMeter meter_;
  std::vector<TrackMeter> tracks_;
  Buffer<Vitals> vitals_;
  StageClock clock_;
  i64 particle_steps_ = 0;
  bool finished_ = false;
};

}  // namespace tonks
