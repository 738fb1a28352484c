#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/memory_archive.hpp"
#include "core/problem/start_state.hpp"
#include "kernels/engine/observer.hpp"
#include "kernels/engine/persistent/history.hpp"
#include "kernels/engine/persistent/stepper.hpp"
#include "kernels/engine/stage_clock.hpp"
#include "kernels/engine/stages.hpp"

namespace tonks {

struct SimulationOptions {
  Communicator& ranks = Communicator::serial();
  Archive* checkpoint = nullptr;  ///< the checkpoint to restore; only the constructor reads it
  std::function<void(const std::string&)> warn = [](const std::string& /*warning*/) {};
};

/// A field on the nodes of Grid::closed_nodes, in SI units. x varies fastest, and the components of a node
/// are adjacent.
struct NodeField {
  Extent nodes;
  int components = 1;
  std::vector<double> values;
};

/// The particle-in-cell time loop. Between two steps it holds x(n), v(n − ½) and ρ(n). With several ranks,
/// all ranks must make the same calls.
class Simulation {
 public:
  /// Loads the particles, or restores a checkpoint. The problem must be prepared. The problem and the device
  /// must outlive the simulation.
  Simulation(Device& device, const Problem& problem, const SimulationOptions& options = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Takes up to `steps` steps, and waits for the device. Step Problem::steps is the last one; it only
  /// measures. If the run fails, the message names the step, and the history ends with this step.
  void advance(i64 steps, Observer& observer);
  void advance(i64 steps);
  /// Ends the run early, with a row of the history for the present step.
  void stop(Observer& observer);

  /// Throws if the run is certain to fail. Such a state must not replace a good checkpoint.
  void require_valid(Observer& observer);
  /// Saves the state before the present step. Call this before `stop`.
  void save(Archive& archive);

  // The next functions work between two steps. They all solve the field of the present step first, which
  // changes no later result. So a change that they make does not act on this field.

  void solve_present_step();
  /// An array of the field files, such as "potential", "E" or "electrons_temperature".
  NodeField field(const std::string& name);
  /// This rank's particles of a species, as in a particle file.
  std::vector<ParticleRecord> particles(int species);
  /// The row of the history for the present step, whether it is due or not.
  HistoryRow present_row();
  /// See tonks::add_particles. For one rank.
  void add_particles(int species, std::span<const PhasePoint> phases, std::span<const double> weights = {});
  /// Changes a number on which formulas of the problem depend; see Instruction::parameter.
  void set_parameter(double& parameter, double value);
  /// The state from which another run can start. For one rank on the CPU.
  StartState export_state();

  /// The problem that is run. When the state has become steady, it has a new end and new time averages.
  [[nodiscard]] const Problem& problem() const { return run_.problem; }
  [[nodiscard]] StudyStatus study() const { return cycles_.status(); }
  /// Whether the last step has been measured.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] i64 step() const { return step_; }
  /// The sum, over all particles since t = 0, of their pushes.
  [[nodiscard]] i64 particle_steps() const { return particle_steps_; }
  /// The steps that the persistent kernel has taken for this object.
  [[nodiscard]] i64 persistent_steps() const { return persistent_steps_; }
  [[nodiscard]] const std::vector<Population>& populations() const { return push_.populations(); }
  [[nodiscard]] const ParticleBoundaries& boundaries() const { return boundaries_; }
  [[nodiscard]] const WorstValues& worst() const { return monitor_.worst(); }
  [[nodiscard]] const StageClock& clock() const { return clock_; }

 private:
  void start();
  void restore(Archive& checkpoint, const SimulationOptions& options);
  void serialize_solved_charges(Archive& archive);
  void count_added_charges();
  void end_period(const HistoryRow& row, Observer& observer);
  void begin_averages();
  void take_steps(i64 measured_from, Observer& observer);
  void take_step(bool measure_currents, Observer& observer);
  bool take_persistent_steps(i64 end);
  void observe(Observer& observer);
  void record_row(bool wanted = true);
  void write_last_row(Observer& observer, bool has_currents);
  void write_empty_row(Observer& observer) const;
  void check(Observer& observer, const std::function<void()>& test);
  [[noreturn]] void fail_within_step(const std::exception& error, Observer& observer);
  void solve_field(bool measure_currents);
  void sample(SampledPart part);
  void begin_step();
  void advance_particles();
  void push_species(int species);
  void react();
  void read_counts();
  void resample();
  void sort();
  void collect(Observer& observer);
  void collect_history(Observer& observer);
  [[nodiscard]] StateView state() const;

  std::optional<Problem> own_problem_;  ///< a copy, for a problem whose end is not known in advance
  RunContext run_;
  Stages stages_;
  FieldSolver& solver_;
  ParticlePush& push_;
  ParticleBoundaries& boundaries_;
  EventGrid& events_;
  GasDensities& gases_;
  MonteCarloCollisions& collisions_;
  PairCollisions& pairs_;
  Sources& sources_;
  Resampling& resampling_;
  TrackDiagnostic& tracks_;
  Snapshots& snapshots_;
  RunMonitor& monitor_;
  Cycles& cycles_;
  PersistentStepper persistent_;
  PersistentHistory persistent_history_;
  RankReduction reduction_;
  StageClock clock_;
  struct PendingRow {
    i64 step;
    bool wanted;        ///< by the history, and not only by the monitor
    bool has_currents;  ///< whether the steps before it have measured the charges of the electrodes
    bool ends_period = false;
  };
  std::vector<PendingRow> pending_rows_;  ///< the rows that are still on the device
  MemoryArchive unsolved_;                ///< the state of the solver before `solve_present_step`
  /// For each species that has got particles at the step `added_at_`, the charge with which that step was
  /// solved.
  std::map<int, std::vector<u64>> solved_charges_;
  i64 added_at_ = -1;
  i64 last_row_ = -1;  ///< the step of the last row that the observer has received
  i64 step_ = 0;
  i64 particle_steps_ = 0;
  i64 persistent_steps_ = 0;
  bool finished_ = false;
};

/// The device memory that a simulation needs on one rank, with the particles of t = 0.
i64 memory_bytes(const RunContext& run);

/// Why a GPU would not use its persistent kernel for a run, or nothing if it would. The kernel also needs the
/// particles to fit the GPU's shared memory, which is tested during the run.
std::optional<std::string> persistent_obstacle(const RunContext& run);

}  // namespace tonks
