#include "kernels/engine/simulation.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "core/base/error.hpp"
#include "kernels/diagnostics/state_hash.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {
namespace {

/// An earlier simulation may have changed the parameters.
const Problem& at_start(const Problem& problem) {
  if (!problem.prepared)
    throw std::invalid_argument("the problem is not prepared. Call prepare_and_validate first.");
  for (const Control& control : problem.controls) *control.value = control.first;
  return problem;
}

}  // namespace

i64 memory_bytes(const RunContext& run) {
  i64 total = Stages::bytes(run);
  for (const TableSummary& table : run.problem.tables) total += run.device.is_gpu() ? table.bytes : 0;
  return total;
}

std::optional<std::string> persistent_obstacle(const RunContext& run) {
  if (std::optional<std::string> obstacle = Stages::persistent_obstacle(run.problem)) return obstacle;
  return PersistentStepper::obstacle(run);
}

Simulation::Simulation(Device& device, const Problem& problem, const SimulationOptions& options)
    : own_problem_(problem.until ? std::optional(problem) : std::nullopt),
      run_{at_start(own_problem_ ? *own_problem_ : problem), device, options.ranks},
      solver_(stages_.create<FieldSolver>(run_)),
      push_(stages_.create<ParticlePush>(run_, solver_.fields(), solver_.potential().materials)),
      boundaries_(stages_.create<ParticleBoundaries>(run_, push_.populations(), solver_.potential().values)),
      events_(stages_.create<EventGrid>(run_)),
      gases_(stages_.create<GasDensities>(run_, push_.populations(), events_)),
      collisions_(stages_.create<MonteCarloCollisions>(run_, push_.populations(), gases_, events_)),
      pairs_(stages_.create<PairCollisions>(run_, push_.populations(), gases_, events_)),
      sources_(stages_.create<Sources>(run_, push_.populations(), boundaries_, solver_.potential().values)),
      resampling_(stages_.create<Resampling>(run_, push_.populations(), boundaries_)),
      tracks_(stages_.create<TrackDiagnostic>(run_, push_.populations())),
      snapshots_(stages_.create<Snapshots>(run_)),
      monitor_(stages_.create<RunMonitor>(run_, push_.populations(), boundaries_, collisions_, gases_, pairs_,
                                          sources_, options.warn)),
      cycles_(stages_.create<Cycles>(run_, push_.populations(), solver_, options.warn)),
      persistent_(run_, device.is_gpu() && !persistent_obstacle(run_), solver_, push_.populations(),
                  boundaries_, collisions_),
      persistent_history_(run_, solver_, stages_.create<FieldHistory>(run_, solver_), push_, boundaries_,
                          collisions_),
      reduction_(run_),
      clock_(device) {
  stages_.create<BeamHistory>(run_, push_.populations());
  solver_.connect(push_.populations(), boundaries_);
  options.checkpoint != nullptr ? restore(*options.checkpoint, options) : start();
  clock_.settle();
}

void Simulation::start() {
  push_.load();
  resample();
  solver_.solve(0);
  monitor_.start();
  for (Population& population : push_.populations()) start_leapfrog(population);  // v(0) → v(−½)
}

void Simulation::restore(Archive& checkpoint, const SimulationOptions& options) {
  checkpoint.serialize("step", step_);
  cycles_.serialize(checkpoint, step_);
  if (cycles_.settled() > 0) begin_averages();
  // A steady field is solved only for step 0. That solve needs the particles, and it changes the state of the
  // solver.
  push_.serialize(checkpoint, step_);
  serialize_solved_charges(checkpoint);
  solver_.solve(0);
  stages_.for_each([&]<class S>(S& stage) {
    if constexpr (!std::is_same_v<S, ParticlePush> && !std::is_same_v<S, Cycles>)
      stage.serialize(checkpoint, step_);
  });
  count_added_charges();
  for (const std::string& warning : snapshots_.restore_warnings()) options.warn(warning);
}

void Simulation::save(Archive& archive) {
  archive.serialize("step", step_);
  serialize_solved_charges(archive);
  stages_.for_each([&]<class S>(S& stage) {
    if (std::is_same_v<S, FieldSolver> && step_ > 0 && solver_.solved_step() == step_)
      return unsolved_.copy_to(archive);
    stage.serialize(archive, step_);
  });
}

void Simulation::advance(i64 steps, Observer& observer) {
  // The run may stop after these steps, with a last row of the history. The currents in this row need the
  // charges of the kLookBack steps before it.
  const i64 end = step_ + std::min(steps, run_.problem.steps + 1 + Electrodes::kLookBack - step_);
  while (step_ < end && !finished_) {
    take_steps(end - Electrodes::kLookBack, observer);
    const bool acts = !pending_rows_.empty() && pending_rows_.back().ends_period && cycles_.acts();
    if (acts || std::ssize(pending_rows_) == kRowsPerBatch || tracks_.full()) collect(observer);
    if (monitor_.is_renewed(step_)) read_counts();
    // The last step changes nothing, so a regular check may have seen its state already.
    if (finished_ ? step_ == 0 || step_ % RunMonitor::kCheckEvery != 0 : monitor_.is_due(step_))
      check(observer, [&] { monitor_.check(step_); });
    if (monitor_.has_doubled()) require_valid(observer);
  }
  collect(observer);
}

/// Takes one step, or several in the persistent kernel. The steps from `measured_from` on measure the
/// currents.
void Simulation::take_steps(i64 measured_from, Observer& observer) try {
  const i64 next_check = round_up(step_ + 1, RunMonitor::kCheckEvery);
  if (monitor_.needs_row(step_) || !take_persistent_steps(std::min(measured_from, next_check)))
    take_step(step_ >= measured_from, observer);
} catch (const std::exception& error) {
  fail_within_step(error, observer);
}

/// The rows before the step are still written, unless the other ranks do not know of the failure. The step
/// itself is incomplete, so its row has no values.
void Simulation::fail_within_step(const std::exception& error, Observer& observer) {
  const std::string message = fmt::format("at step {} {}", step_, message_of(error));
  if (dynamic_cast<const SharedFailure*>(&error) == nullptr && run_.ranks.size() > 1)
    throw std::runtime_error(message);
  try {
    for (int i = 0; i < std::ssize(populations()); ++i) push_.measure(i);
    collect(observer);
    write_empty_row(observer);
  } catch (const SharedFailure&) {
    throw;                           // an earlier row has no meaning, which is the first cause
  } catch (const std::exception&) {  // the device or the disk has failed
  }
  throw std::runtime_error(message);
}

/// Runs a test of the monitor between two steps. If the test fails, the history gets a row for this step.
void Simulation::check(Observer& observer, const std::function<void()>& test) {
  if (!pending_rows_.empty()) collect(observer);
  read_counts();
  try {
    test();
  } catch (const SharedFailure&) {
    try {
      if (last_row_ < step_) write_last_row(observer, false);
    } catch (const SharedFailure&) {  // the solve or the row has found the same failure
      write_empty_row(observer);
    }
    throw;
  }
}

/// Ends the history with a row that has only the step and the time, unless this step has a row already.
void Simulation::write_empty_row(Observer& observer) const {
  if (last_row_ < step_)
    observer.history({.step = step_, .time = run_.problem.time_at(step_), .measured = false});
}

void Simulation::advance(i64 steps) {
  Observer nobody;
  advance(steps, nobody);
}

void Simulation::require_valid(Observer& observer) {
  check(observer, [&] { monitor_.require_valid(step_); });
}

void Simulation::stop(Observer& observer) { write_last_row(observer, true); }

void Simulation::write_last_row(Observer& observer, bool has_currents) {
  solver_.solve(step_);
  record_row();
  pending_rows_.back().has_currents = has_currents || run_.problem.output.history.schedule.due(step_);
  for (int i = 0; i < std::ssize(populations()); ++i) push_.measure(i);
  collect(observer);
}

void Simulation::collect(Observer& observer) {
  clock_.enter(Timer::output);
  read_counts();
  tracks_.collect([&](int species, i64 step, auto points) { observer.tracks(species, step, points); });
  for (int i = 0; i < std::ssize(populations()); ++i) observer.impacts(i, boundaries_.take_impacts(i));
  collect_history(observer);
  particle_steps_ = 0;
  for (int i = 0; i < std::ssize(populations()); ++i) {
    Population& population = push_.populations()[i];
    const ParticleCounts counts = boundaries_.counts(i);
    particle_steps_ += counts.pushed;
    population.order.adjust_interval(population.particles,
                                     run_.ranks.size() > 1 ? count_held(population) : counts.alive);
  }
  clock_.settle();
}

void Simulation::collect_history(Observer& observer) {
  if (pending_rows_.empty()) return;
  const std::vector<PendingRow> pending = std::exchange(pending_rows_, {});
  std::vector<HistoryRow> rows;
  rows.reserve(pending.size());
  for (const PendingRow& row : pending)
    rows.push_back({.step = row.step,
                    .time = run_.problem.time_at(row.step),
                    .species = std::vector<HistoryRow::OfSpecies>(populations().size())});
  stages_.for_each([&](auto& stage) { stage.read_history(rows); });
  for (std::size_t k = 0; k < rows.size(); ++k) {
    HistoryRow& row = rows[k];
    for (HistoryRow::OfElectrode& electrode : row.electrodes) {
      if (!pending[k].has_currents) electrode.current = std::nan("");
    }
    if (pending[k].wanted || !std::isfinite(row.field_energy + row.kinetic_energy())) {
      observer.history(row);
      last_row_ = row.step;
    }
    monitor_.check_row(row);
    if (pending[k].ends_period) end_period(row, observer);
  }
}

void Simulation::end_period(const HistoryRow& row, Observer& observer) {
  if (row.step == step_ && !finished_) return;  // the step has failed
  const i64 settled = cycles_.settled();
  if (const std::vector<double> values = cycles_.end_period(row, step_); !values.empty())
    observer.cycle(values);
  if (cycles_.settled() == settled) return;
  observer.before_snapshot();
  begin_averages();
}

/// Makes the last files hold the averages over the settled periods.
void Simulation::begin_averages() {
  Problem& problem = *own_problem_;
  const i64 settled = cycles_.settled() * problem.output.cycle;
  // A resumed run may be beyond its new end.
  problem.average_between(
      settled, std::clamp(settled + problem.until->then * problem.output.cycle, step_, problem.steps));
  stages_.create<Snapshots>(run_);  // at the same address
  boundaries_.clear_impact_counts();
}

}  // namespace tonks
