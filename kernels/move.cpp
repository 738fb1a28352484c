#include "kernels/move.hpp"

#include "kernels/move_task.hpp"

namespace tonks {
namespace {

void pass(const Population& population, bool advance, Tally* tally) {
  if (population.particles.count() == 0) return;
  const TileOrder& order = population.order;
  population.device.move({.dynamics = population.dynamics,
                          .particles = population.particles.view(),
                          .tiling = order.tiling(),
                          .work = order.work().data(),
                          .work_count = order.work().size(),
                          .strays = order.strays(),
                          .advance = advance,
                          .tally = tally,
                          .tally_range = population.tally_range});
}

}  // namespace

void move(Population& population, Tally* tally) {
  population.charge.fill(0);
  pass(population, true, tally);
  population.order.count_move();
}

void take_tally(const Population& population, Tally* tally) { pass(population, false, tally); }

}  // namespace tonks
