#include "kernels/move.hpp"

#include <utility>

#include "kernels/move_task.hpp"

namespace tonks {
namespace {

void pass(const Population& population, bool advance, Tally* tally) {
  if (population.particles.count() == 0) return;
  const TileOrder& order = population.order;
  population.device.move({.dynamics = population.dynamics,
                          .particles = population.particles.view(),
                          .tiling = order.tiling(),
                          .work = order.work(population.particles),
                          .leavers = order.scratch(),
                          .leaver_count = population.leavers.data(),
                          .strays = order.strays(),
                          .advance = advance,
                          .tally = tally,
                          .tally_range = population.tally_range});
}

}  // namespace

void move(Population& population, Tally* tally) {
  population.charge.fill(0);
  population.leavers.fill(0);
  pass(population, true, tally);
  ++population.moves;
  population.entered_moves += population.species.count + population.created - population.lost;
  population.order.count_move(population.particles);
  population.resting_tally_holds = false;
}

bool step_species(Population& population, i64 step, bool last, Tally* tally) {
  // A mean field is complete only at the end of its interval, too late for the rows within it.
  const bool fused = !last && population.species.mobile && population.species.subcycle == 1;
  if (tally != nullptr && !fused) take_tally(population, tally);
  if (last || !population.fields.take(step)) return false;
  move(population, fused ? tally : nullptr);
  population.fields.arrive_at(step + 1);
  return true;
}

void take_tally(const Population& population, Tally* tally) {
  Tally* resting = population.resting_tally.data();
  if (!std::exchange(population.resting_tally_holds, true)) {
    population.device.fill(reinterpret_cast<u64*>(resting), Tally::kWords, u64{0});
    pass(population, false, resting);
  }
  population.device.copy(tally, resting, sizeof(Tally));
}

}  // namespace tonks
