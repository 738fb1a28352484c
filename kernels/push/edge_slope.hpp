// The energy-conserving scheme with the linear shape has a constant normal field in each cell. A slow
// particle from a cathode would cross the whole first cell at its thermal speed, and its charge would block
// the current. So the species that a surface emits gets a slope in the cells next to this surface:
//   E(s) = Eᵢ + (s − ½)·(Eᵢ₊₁ − Eᵢ),
// where s is the position in the cell, and edge i + 1 is the next edge away from the surface. The work in
// crossing the cell does not change. The result is the line of kernels/fields/surface_layer.hpp.
#pragma once

#include "core/grid/level_set.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks {

struct Population;

TONKS_HOST_DEVICE bool has_edge_slope(const Dynamics& dynamics) {
  return dynamics.emitters != 0 && dynamics.staggered && dynamics.variant.shape == 1;
}

/// The change of velocity in one push that the slope adds at a point.
TONKS_OUT_OF_LINE Vec3<double> edge_slope_kick(const Dynamics& dynamics, const LevelSetView& shapes,
                                               const Point& point) {
  const Grid& grid = shapes.grid;
  const RealView field{const_cast<void*>(dynamics.field), dynamics.variant.precision};  // only read
  const Corners corners(grid, point);
  const Index3 cell = corners.node(0);
  const bool at_object =
      (dynamics.emitters & kObjectsBit) != 0 && dynamics.cell_flags[Extent{grid.cells}.index(cell)] != 0;
  Vec3<double> kick{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const int last = grid.cells[axis] - 1;
    int away = 0;
    if (cell[axis] == 0 && (dynamics.emitters >> 2 * axis & 1) != 0) {
      away = 1;
    } else if (cell[axis] == last && (dynamics.emitters >> (2 * axis + 1) & 1) != 0) {
      away = -1;
    } else if (const double rise = at_object ? shapes.at(point, axis) : 0; std::abs(rise) > 1e-3) {
      away = rise > 0 ? 1 : -1;
    }
    if (away == 0 || (grid.bounded[axis] && (cell[axis] + away < 0 || cell[axis] + away > last))) continue;
    double slope = 0;
    for (int k = 0; k < corners.count(); ++k) {
      Index3 edge = corners.node(k);
      const double own = field[i64{Extent{dynamics.period}.index(edge)} * grid.dimensions + axis];
      if ((k >> axis & 1) != 0) continue;
      edge[axis] = wrap(edge[axis] + away, dynamics.period[axis]);
      const double next = field[i64{Extent{dynamics.period}.index(edge)} * grid.dimensions + axis];
      slope -= corners.weight(k, axis) * away * (next - own);
    }
    kick[axis] = 2 * dynamics.impulse_per_field * (corners.offset(0, axis) - 0.5) * slope;
  }
  return kick;
}

/// Adds `edge_slope_kick` to v(n − ½) of all particles. Call this before their push.
void kick_by_edge_slope(Population& population);

}  // namespace tonks
