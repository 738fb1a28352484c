#include "app/simulation.hpp"

#include "kernels/deposit.hpp"
#include "kernels/load.hpp"
#include "kernels/move.hpp"
#include "kernels/synchronize.hpp"

namespace tonks {

Simulation::Simulation(Device& device, const Problem& problem)
    : problem_(problem), solver_(device, problem), meter_(device, problem), clock_(device) {
  populations_.reserve(problem.species.size());
  for (const Species& species : problem.species) {
    Population& population = populations_.emplace_back(device, problem, species, solver_.field());
    load(problem, population);
    population.order.sort(population.particles);
    deposit(population);
    if (!species.tracked.empty()) tracks_.emplace_back(device, problem, populations_.size() - 1);
  }
  solver_.connect(populations_);
  solver_.solve();
  for (Population& population : populations_) start_leapfrog(population);
  clock_.settle();
}

void Simulation::take_step(Observer& observer) {
  clock_.enter(Stage::solve);
  solver_.solve();  // ρ(n) → φ(n), E(n)

  Tally* row = observe(observer);  // files and the history's row of step n; null if no row is due

  finished_ = step_ == problem_.steps;
  for (Population& population : populations_) {
    clock_.enter(Stage::move);
    Tally* tally = row != nullptr ? row++ : nullptr;                   // for the sums over v(n)
    if (!step_species(population, step_, finished_, tally)) continue;  // → v(n + ½), x(n + 1), ρ(n + 1)
    particle_steps_ += population.particles.count();

    if (population.order.sort_due()) {
      clock_.enter(Stage::sort);
      population.order.sort(population.particles);  // for speed alone: no result depends on it
    }
  }
  if (!finished_) ++step_;
}

Tally* Simulation::observe(Observer& observer) {
  const Output& output = problem_.output;
  if (output.files_due(step_) || (output.fields && output.fields->counts(step_))) {
    clock_.enter(Stage::output);
    observer.snapshot(step_, solver_, populations_);
  }
  if (output.tracks && output.tracks->due(step_)) {
    clock_.enter(Stage::output);
    for (TrackMeter& meter : tracks_) meter.take(step_, populations_[meter.species()]);
  }
  if (!output.history.schedule.due(step_)) return nullptr;
  clock_.enter(Stage::output);
  return meter_.begin_row(step_, solver_.potential());
}

bool Simulation::full() const {
  return meter_.full() || std::any_of(tracks_.begin(), tracks_.end(), std::mem_fn(&TrackMeter::full));
}

void Simulation::advance(i64 steps, Observer& observer) {
  for (; steps > 0 && !finished_ && !full(); --steps) take_step(observer);
  clock_.enter(Stage::output);
  for (TrackMeter& meter : tracks_) {
    meter.collect([&](i64 step, auto points) { observer.tracks(meter.species(), step, points); });
  }
  meter_.collect(populations_, [&](const HistoryRow& row) { observer.history(row); });
  for (Population& population : populations_) population.order.review();
  clock_.settle();
}

}  // namespace tonks
