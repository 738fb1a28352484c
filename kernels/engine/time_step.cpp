// The order of the work within one time step. simulation.cpp has the loop over the steps.
#include <utility>

#include "kernels/engine/simulation.hpp"

namespace tonks {

// One step of the explicit leapfrog cycle, from x(n), v(n − ½) and ρ(n) to x(n + 1), v(n + ½) and ρ(n + 1).
void Simulation::take_step(bool measure_currents, Observer& observer) {
  const Problem& problem = run_.problem;
  const bool shared = run_.ranks.size() > 1;

  i64 slots = 0;
  for (const Population& population : populations()) slots += population.particles.count();
  clock_.begin_step(slots > 50'000'000);
  solve_field(measure_currents);  // ρ(n) and the circuits → φ(n), E(n)

  observe(observer);  // the output of step n
  finished_ = step_ == problem.steps;
  if (finished_) {
    clock_.enter(Timer::push);
    for (int i = 0; i < std::ssize(problem.species); ++i) push_.measure(i);
    return;
  }

  sources_.begin_step(step_);
  if (shared) stages_.for_each([&](auto& stage) { stage.add_rank_sums(reduction_, step_); });
  begin_step();
  advance_particles();  // → v(n + ½), x(n + 1), ρ(n + 1)
  run_.device.submit();
  react();
  ++step_;

  if (!defers_counts(run_) || step_ % RunMonitor::kCountEvery == 0) read_counts();
  if (shared) {
    clock_.enter(Timer::exchange);
    reduction_.sum();  // ρ(n + 1) of all ranks
  }
  resample();
  sort();  // only for speed: no result depends on the order of the particles
}

/// The work that needs no field runs beside the solve.
void Simulation::solve_field(bool measure_currents) {
  clock_.enter_in_step(Timer::solve);
  solver_.fold_charge(step_);
  Branches branches(run_.device);
  solver_.solve(step_, measure_currents);
  branches.next();
  sample(SampledPart::charges);
  if (run_.problem.output.counts_events(step_, step_ + 1)) {
    branches.next();
    clock_.enter_in_step(Timer::output);
    events_.sum();
    snapshots_.add_events(step_, step_ + 1, events_.counts().data());
  }
}

void Simulation::sample(SampledPart part) {
  if (!run_.problem.output.counts(step_)) return;
  clock_.enter_in_step(Timer::output);
  snapshots_.accumulate(step_, state(), part);
}

void Simulation::begin_step() {
  clock_.enter_in_step(Timer::push);
  collisions_.begin_step();
  Branches branches(run_.device);
  for (int i = 0; i < std::ssize(populations()); ++i, branches.next()) push_.begin_step(i, step_);
  events_.begin_step(step_);
  branches.next();
  boundaries_.begin_step(step_);
}

/// The species and the sources are independent within a step, because a new particle takes no further part in
/// the step of its birth. Collisions and secondaries act at x(n + 1) with v(n + ½). They correct ρ(n + 1) for
/// each particle that they add or remove.
void Simulation::advance_particles() {
  const Problem& problem = run_.problem;
  for (int i = 0; push_.updates_tables() && i < std::ssize(problem.species); ++i) push_species(i);
  Branches branches(run_.device);
  for (int i = 0; i < std::ssize(problem.species); ++i, branches.next()) {
    if (!push_.updates_tables()) push_species(i);
    Branches events(run_.device);
    if (!problem.emissions.empty()) clock_.enter_in_step(Timer::surfaces);
    boundaries_.emit_secondaries(i, step_);
    events.next();
    if (MonteCarloCollisions::is_active(problem)) clock_.enter_in_step(Timer::collide);
    collisions_.collide(i, step_);
  }
  if (Sources::is_active(problem)) clock_.enter_in_step(Timer::surfaces);
  sources_.inject(step_, branches);
  branches.next();
  if (!problem.output.files_due(step_)) sample(SampledPart::potential);
}

void Simulation::push_species(int species) {
  if (!push_.is_due(species, step_)) return;
  clock_.enter_in_step(Timer::push);
  push_.push(species, step_);
  if (!ParticleBoundaries::is_active(run_.problem)) return;
  clock_.enter_in_step(Timer::surfaces);
  boundaries_.push_candidates(species, step_);  // the few particles that may reach a surface
}

/// These stages need all particles of the step, so they run after all branches.
void Simulation::react() {
  if (pairs_.is_due(step_)) {
    clock_.enter_in_step(Timer::pairs);
    pairs_.collide(step_);
    run_.device.submit();
  }
  if (!gases_.is_due(step_)) return;
  clock_.enter(Timer::gases);
  gases_.update(step_);
}

void Simulation::read_counts() {
  for (Population& population : push_.populations()) population.read_counts();
}

void Simulation::resample() {
  if (!resampling_.is_due(step_)) return;
  read_counts();
  clock_.enter(Timer::resample);
  resampling_.resample(step_);
}

void Simulation::sort() {
  for (Population& population : push_.populations()) {
    if (!population.order.sort_due(population.particles)) continue;
    population.read_counts();
    clock_.enter(Timer::sort);
    population.sort();
  }
}

bool Simulation::take_persistent_steps(i64 end) {
  const i64 row = std::ssize(pending_rows_);
  end = std::min(end, persistent_history_.latest_end(step_, kRowsPerBatch - row));
  if (!persistent_.can_start(step_, end)) return false;
  read_counts();
  if (!persistent_.prepare(step_, end)) return false;
  clock_.enter(Timer::persistent);
  const i64 first =
      std::exchange(step_, persistent_.run(persistent_history_.begin(step_, persistent_.planned_end())));
  for (const i64 step : persistent_history_.finish(step_, persistent_.potential_frames(), row))
    pending_rows_.push_back({step, true, true});
  persistent_steps_ += step_ - first;
  if (const std::optional<StateView> frames = persistent_.frames(state())) {
    clock_.enter(Timer::output);
    for (const SampledPart part : kSampledParts) snapshots_.accumulate(first, *frames, part);
  }
  if (const u64* ionizations = persistent_.ionization_frames()) {
    clock_.enter(Timer::output);
    snapshots_.add_events(first, step_, ionizations);
  }
  return true;
}

StateView Simulation::state() const {
  return {solver_.potential(), solver_.charge(), populations(), boundaries_, events_, gases_,
          solver_.fluids()};
}

void Simulation::observe(Observer& observer) {
  const Output& output = run_.problem.output;
  const bool has_tracks = output.tracks && output.tracks->schedule.due(step_);
  const bool has_row =
      output.history.schedule.due(step_) || monitor_.needs_row(step_) || output.ends_cycle(step_);
  if (has_tracks || snapshots_.needs_counts(step_) || (has_row && BeamHistory::is_active(run_.problem)))
    read_counts();
  if (has_tracks || has_row) clock_.enter_in_step(Timer::output);
  {
    Branches branches(run_.device);
    sample(SampledPart::particles);
    branches.next();
    if (has_tracks) tracks_.take(step_);
    branches.next();
    if (has_row) record_row(output.history.schedule.due(step_));
  }
  if (output.ends_cycle(step_)) {
    cycles_.record_period();
    pending_rows_.back().ends_period = true;
  }
  if (!output.files_due(step_)) return;
  sample(SampledPart::potential);
  clock_.enter(Timer::output);
  observer.before_snapshot();
  observer.snapshot(step_, snapshots_.take(step_, state()));
}

void Simulation::record_row(bool wanted) {
  Branches branches(run_.device);
  stages_.for_each([&](auto& stage) {
    stage.record_history(std::ssize(pending_rows_));
    branches.next();
  });
  pending_rows_.push_back({step_, wanted, wanted});
}

}  // namespace tonks
