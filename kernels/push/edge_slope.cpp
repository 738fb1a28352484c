#include "kernels/push/edge_slope.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/push/population.hpp"

namespace tonks {
namespace {

struct KickByEdgeSlope {
  ParticleView particles;
  Dynamics dynamics;
  LevelSetView shapes;

  [[nodiscard]] TONKS_HOST_DEVICE bool is_near_surface(i64 i) const {
    const Index3 cell = particles.cell(dynamics.cells, i);
    for (int axis = 0; axis < particles.dimensions; ++axis) {
      if (shapes.grid.bounded[axis] && (cell[axis] == 0 || cell[axis] == dynamics.cells[axis] - 1))
        return true;
    }
    return dynamics.cell_flags != nullptr && dynamics.cell_flags[Extent{dynamics.cells}.index(cell)] != 0;
  }

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (!is_near_surface(i) || !particles.alive(i)) return;
    const Vec3<double> kick = edge_slope_kick(dynamics, shapes, point_of(particles, shapes.grid, i));
    for (int axis = 0; axis < particles.dimensions; ++axis)
      particles.velocity(axis).set(i, particles.velocity(axis)[i] + kick[axis]);
  }
};

}  // namespace

void kick_by_edge_slope(Population& population) {
  for_each_counted(population.run.device, &population.slot_counter.counts()->at_start,
                   population.most_slots(),
                   KickByEdgeSlope{population.particles.view(), population.dynamics, population.shapes});
}

}  // namespace tonks
