#include "app/simulation.hpp"

#include <utility>

#include "core/archive.hpp"
#include "kernels/deposit.hpp"
#include "kernels/load.hpp"
#include "kernels/move.hpp"
#include "kernels/synchronize.hpp"
#include "kernels/vitals.hpp"

namespace tonks {

namespace {

i64 first_step(Archive* checkpoint) {
  i64 step = 0;
  if (checkpoint != nullptr) checkpoint->keep("step", step);
  return step;
}

std::vector<Population> load_all(Device& device, const Problem& problem, const FieldSolver& solver,
                                 Archive* checkpoint, i64 step) {
  std::vector<Population> populations;
  populations.reserve(problem.species.size());
  for (const Species& species : problem.species) {
    Population& population =
        populations.emplace_back(device, problem, species, solver.field(), solver.potential().materials);
    if (checkpoint != nullptr) {
      population.keep(*checkpoint, problem, step);
      continue;
    }
    load(problem, population);
    population.order.sort(population.particles);
    deposit(population);
  }
  return populations;
}

}  // namespace

Simulation::Simulation(Device& device, const Problem& problem, Archive* checkpoint)
    : device_(device),
      problem_(problem),
      step_(first_step(checkpoint)),
      objects_(device, problem),
      solver_(device, problem, objects_.view()),
      populations_(load_all(device, problem, solver_, checkpoint, step_)),
      surfaces_(device, problem, populations_),
      gases_(device, problem),
      sprints_(device, problem, solver_, surfaces_, gases_),
      pool_(device),
      meter_(device, problem),
      vitals_(device, std::ssize(problem.species)),
      clock_(device) {
  for (const Source& source : problem.sources) injectors_.emplace_back(device, problem, source);
  for (int i = 0; i < std::ssize(populations_); ++i) {
    numbered_.push_back(problem.species[i].count);
    if (!problem.species[i].tracked.empty()) tracks_.emplace_back(device, problem, i);
  }
  solver_.connect(populations_);
  solver_.solve(0);
  if (checkpoint != nullptr) {
    keep_rest(*checkpoint);
  } else {
    for (Population& population : populations_) start_leapfrog(population);
  }
  clock_.settle();
}

void Simulation::save(Archive& archive) {
  archive.keep("step", step_);
  for (Population& population : populations_) population.keep(archive, problem_, step_);
  keep_rest(archive);
}

void Simulation::keep_rest(Archive& archive) {
  solver_.keep(archive);
  gases_.keep(archive);
  for (Injector& injector : injectors_) injector.keep(archive);
  archive.keep("numbered", numbered_.data(), std::ssize(numbered_));
}

// A sprint does the same in one kernel. Its `suits_sprints` must turn down a deck that needs a stage which it
// lacks.
void Simulation::take_step(bool watched, Observer& observer) {
  clock_.enter(Stage::solve);
  solver_.solve(step_, watched);  // ρ(n) and the circuits → φ(n), E(n)

  Tally* row = observe(observer);  // files and the history's row of step n; null if no row is due

  finished_ = step_ == problem_.steps;
  if (!finished_) pool_.split(populations_, step_);
  for (int i = 0; i < std::ssize(populations_); ++i) {
    clock_.enter(Stage::move);
    Tally* tally = row != nullptr ? row + i : nullptr;  // for the sums over v(n)
    const bool moved =
        step_species(populations_[i], step_, finished_, tally);  // → v(n + ½), x(n + 1), ρ(n + 1)
    if (moved && !problem_.surfaces.empty()) {
      clock_.enter(Stage::surfaces);
      surfaces_.meet(populations_[i], i, step_);  // the few that the mover held back
    }
  }
  if (finished_) return;
  collide();     // at x(n + 1), with v(n + ½)
  give_birth();  // likewise. Whoever comes or goes brings or takes its own charge
  exchange();    // the ranks sum ρ(n + 1)
  sort();        // for speed alone: no result depends on it
  ++step_;
}

bool Simulation::sprint(i64 end, Observer& observer) {
  if (!sprints_.prepare(populations_, step_, end)) return false;
  clock_.enter(Stage::sprint);
  const i64 first = std::exchange(step_, sprints_.run(populations_));
  if (const std::optional<Plasma> frames = sprints_.frames(populations_)) {
    clock_.enter(Stage::output);
    observer.snapshot(first, *frames);
  }
  return true;
}

void Simulation::collide() {
  if (problem_.collisions.empty()) return;
  clock_.enter(Stage::collide);
  gases_.collide(populations_, step_);
}

void Simulation::give_birth() {
  if (problem_.emissions.empty() && injectors_.empty()) return;
  clock_.enter(Stage::surfaces);
  surfaces_.emit_secondaries(populations_, step_);
  for (Injector& injector : injectors_) injector.inject(populations_, surfaces_, step_, numbered_);
}

void Simulation::exchange() {
  if (!pool_.is_shared()) return;
  clock_.enter(Stage::exchange);
  pool_.sum(populations_);
}

void Simulation::sort() {
  for (Population& population : populations_) {
    if (!population.order.sort_due(population.particles)) continue;
    clock_.enter(Stage::sort);
    population.order.sort(population.particles);
  }
}

Tally* Simulation::observe(Observer& observer) {
  const Output& output = problem_.output;
  if (output.counts(step_)) {
    clock_.enter(Stage::output);
    gases_.sum_ionizations();
    observer.snapshot(step_, {solver_.potential(), solver_.charge(), populations_, gases_});
  }
  if (output.tracks && output.tracks->due(step_)) {
    clock_.enter(Stage::output);
    for (TrackMeter& meter : tracks_) meter.take(step_, populations_[meter.species()]);
  }
  if (!output.history.schedule.due(step_)) return nullptr;
  clock_.enter(Stage::output);
  return meter_.begin_row(step_, solver_, populations_, gases_.counts());
}

bool Simulation::full() const {
  return meter_.full() || std::any_of(tracks_.begin(), tracks_.end(), std::mem_fn(&TrackMeter::full));
}

void Simulation::advance(i64 steps, Observer& observer) {
  // The run may stop after these steps, and the row there looks back on the last few.
  const i64 end = step_ + steps;
  const i64 watched = end - Electrodes::kLookBack;
  while (step_ < end && !finished_) {
    if (!sprint(std::min(watched, round_up(step_ + 1, kVitalsEvery)), observer))
      take_step(step_ >= watched, observer);
    const bool vitals_due = step_ % kVitalsEvery == 0 && !finished_;
    if (full() || (vitals_due && meter_.has_rows())) collect(observer);
    if (vitals_due) show_vitals(observer);
  }
  collect(observer);
}

void Simulation::show_vitals(Observer& observer) {
  observer.vitals(step_, take_vitals(problem_, populations_, vitals_));
}

void Simulation::stop(Observer& observer) {
  solver_.solve(step_);
  Tally* row = meter_.begin_row(step_, solver_, populations_, gases_.counts());
  for (int i = 0; i < std::ssize(populations_); ++i) step_species(populations_[i], step_, true, row + i);
  collect(observer);
}

void Simulation::collect(Observer& observer) {
  clock_.enter(Stage::output);
  for (TrackMeter& meter : tracks_) {
    meter.collect(device_.ranks(),
                  [&](i64 step, auto points) { observer.tracks(meter.species(), step, points); });
  }
  meter_.collect(populations_, [&](const HistoryRow& row) { observer.history(row); });
  particle_steps_ = 0;
  for (Population& population : populations_) {
    const Population::Census census = population.census();
    particle_steps_ += census.moved;
    population.order.review(population.particles, pool_.is_shared() ? count_held(population) : census.alive);
  }
  clock_.settle();
}

}  // namespace tonks
