#pragma once

#include <limits>
#include <memory>

#include "app/run/choose_device.hpp"
#include "app/run/run_folder.hpp"
#include "app/run/run_loop.hpp"

namespace tonks {

/// One run of a deck, from its start to its end. `run_deck` takes all steps at once. A program may instead
/// read and change the run between its batches. If the run fails, run.json says so, and the run is over.
class DeckRun {
 public:
  /// Reads the deck, prepares the folder, and loads or restores the particles.
  DeckRun(RunOptions options, RunListener& listener, Communicator& ranks = Communicator::serial());

  /// True after `finish`, after a failure, and if the folder already held the finished run.
  [[nodiscard]] bool is_over() const { return loop_ == nullptr; }
  /// Takes steps for about 0.1 s, but not beyond the step `end`. Returns a cause if the run must stop.
  std::optional<std::string> take_batch(i64 end = std::numeric_limits<i64>::max());
  /// With a cause, stops with a checkpoint. Without one, the simulation must have finished.
  void finish(const std::optional<std::string>& cause);

  /// Throws if the run is over.
  [[nodiscard]] Simulation& simulation() const;
  /// The simulation, with the field of its present step.
  Simulation& solved();
  /// The deck with the present values of its constants.
  [[nodiscard]] const Deck& deck() const { return steered_ ? *steered_ : deck_; }
  [[nodiscard]] const Device& device() const { return *chosen_.device; }
  [[nodiscard]] const RunRecord& record() const { return record_; }

  /// Changes an entry of [constants] for all later steps. Throws a UsageError, and changes nothing, if this
  /// constant cannot change. For one rank.
  void set_constant(const std::string& name, double value);
  /// See Simulation::add_particles.
  void add_particles(int species, std::span<const PhasePoint> phases, std::span<const double> weights);

 private:
  void choose_device_and_read();
  void start(Resumption from);
  [[nodiscard]] std::unique_ptr<Deck> read_steered(const Steering& steering, i64 step) const;
  void make_steerable(const std::string& name);
  void apply_steering();
  template <class Work>
  void guarded(const Work& work);

  Stopwatch since_start_;
  RunOptions options_;
  RunListener& listener_;
  Communicator& ranks_;
  int threads_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();
  ChosenDevice chosen_;
  Deck deck_;
  Steering steering_;
  std::unique_ptr<Deck> steered_;  ///< the same deck, in which the constants of `steering_` can change
  std::optional<RunFolder> folder_;
  RunRecord record_;
  std::unique_ptr<RunLoop> loop_;
  bool has_finished_before_ = false;
};

}  // namespace tonks
