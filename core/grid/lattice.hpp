// Where formulas are sampled.
#pragma once

#include <vector>

#include "core/base/formula.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// The grid's cells, each split into equal parts as finely as `budget` parts in all allow, but at
/// least one part to a cell. An axis along which none of the formulas varies is a single part.
Extent refine(const Grid& grid, const std::vector<const Formula*>& formulas, i64 budget);

/// The parts over which a density is taken to be uniform, both to count particles and to place them.
Extent density_lattice(const Grid& grid, const Formula& density);

/// The points of the table from which particles interpolate an external field. They take in both ends
/// of each axis along which it varies.
Extent field_lattice(const Grid& grid, const ExternalField& field);

/// Where a point of such a lattice is. It may lie between whole numbers.
TONKS_HOST_DEVICE SpacetimePoint lattice_point(const Grid& grid, const Extent& lattice,
                                               const std::array<double, 3>& at, double time) {
  SpacetimePoint point{0, 0, 0, time};
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = grid.coordinate(axis, at[axis] / std::max(lattice.points[axis] - 1, 1));
  }
  return point;
}

/// The middle of a part, at t = 0. A jump of a formula at the face of a cell is never sampled.
SpacetimePoint midpoint(const Grid& grid, const Extent& lattice, int index);

}  // namespace tonks
