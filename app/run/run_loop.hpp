#pragma once

#include "app/run/recorder.hpp"
#include "app/run/resume.hpp"
#include "app/run/run.hpp"
#include "app/run/steering.hpp"
#include "app/run/stopwatch.hpp"
#include "kernels/engine/simulation.hpp"

namespace tonks {

/// The objects that all parts of one run use.
struct RunSetting {
  RunContext run;
  Deck& deck;
  const RunOptions& options;
  RunListener& listener;
  const Stopwatch& since_start;
  Steering& steering;
};

/// Takes the steps of a run, and writes its results and its checkpoints. The output folder must be prepared.
/// It updates `record` continually, so that the record is current after a failure.
class RunLoop {
 public:
  RunLoop(const RunSetting& setting, const Resumption& from, RunRecord& record);

  /// See DeckRun::take_batch.
  std::optional<std::string> take_batch(i64 end);
  /// A run that `stops` early gets a checkpoint.
  void finish(bool stops);
  /// Goes on with a problem that differs only in which of its formulas have parameters.
  void move_to(const Problem& problem);

  /// Call this after a change of the state. A checkpoint of the present step is then out of date.
  void note_change() { saved_step_ = -1; }

  [[nodiscard]] Simulation& simulation() { return *simulation_; }

 private:
  void create_simulation(const Problem& problem, Archive* checkpoint);
  [[nodiscard]] i64 next_pause(i64 step) const;
  [[nodiscard]] std::optional<std::string> cause_to_stop() const;
  void judge();
  void warn(const std::string& warning);
  void note_failure();
  void complete_record();
  void save();

  Device& device_;
  Communicator& ranks_;
  const Deck& deck_;
  const RunOptions& options_;
  RunListener& listener_;
  const Stopwatch& since_start_;
  Steering& steering_;
  RunRecord& record_;

  std::optional<Simulation> simulation_;
  std::optional<Recorder> recorder_;
  double batch_ = 1;  ///< the steps that take about 0.1 s on the first rank. No result depends on it
  i64 saved_step_;
  double saving_seconds_ = 0;
  Stopwatch since_saved_;
  std::array<double, kTimerNames.size()> earlier_seconds_{};  ///< of the simulations before `move_to`
};

}  // namespace tonks
