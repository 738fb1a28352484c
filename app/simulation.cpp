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
  }
  solver_.connect(populations_);
  solver_.solve();
  for (Population& population : populations_) start_leapfrog(population);
  clock_.settle();
}

void Simulation::take_step(Observer& observer) {
  clock_.enter(Stage::solve);
  solver_.solve();  // ρ(n) → φ(n), E(n)

  Tally* tally = observe(observer);  // files and the history's row of step n; null if no row is due

  finished_ = step_ == problem_.steps;
  for (Population& population : populations_) {
    clock_.enter(Stage::move);
    if (finished_) {
      take_tally(population, tally++);  // sums over v(n), and nothing moves
      continue;
    }
    move(population, tally != nullptr ? tally++ : nullptr);  // → v(n + ½), x(n + 1), ρ(n + 1)
    particle_steps_ += population.particles.count();

    if (population.order.sort_due()) {
      clock_.enter(Stage::sort);
      population.order.sort(population.particles);  // for speed alone: no result depends on it
    }
  }
  if (!finished_) ++step_;
}

Tally* Simulation::observe(Observer& observer) {
  if (problem_.output.files_due(step_)) {
    clock_.enter(Stage::output);
    observer.snapshot(step_, solver_, populations_);
  }
  if (!problem_.output.history.schedule.due(step_)) return nullptr;
  clock_.enter(Stage::output);
  return meter_.begin_row(step_, solver_.potential());
}

void Simulation::advance(i64 steps, Observer& observer) {
  for (; steps > 0 && !finished_ && !meter_.full(); --steps) take_step(observer);
  clock_.enter(Stage::output);
  meter_.collect(populations_, [&](const HistoryRow& row) { observer.history(row); });
  for (Population& population : populations_) population.order.review();
  clock_.settle();
}

}  // namespace tonks
