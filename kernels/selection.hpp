#pragma once

#include "core/problem.hpp"

namespace tonks {

/// The points of a FieldOutput's arrays: a block of Grid::closed_nodes, once for each phase.
struct Selection {
  Extent points;
  Index3 start{};
  Extent distinct;
  i64 period = 1;
  int phases = 1;

  Selection(const Grid& grid, const FieldOutput& output)
      : points(grid.closed_nodes()), distinct(grid.nodes()) {
    if (!output.cycle) return;
    for (int axis = 0; axis < 3; ++axis)
      points.points[axis] = axis == output.cycle->axis ? points.points[axis] : 1;
    start = output.cycle->start;
    period = output.cycle->period;
    phases = output.cycle->phases;
  }

  [[nodiscard]] TONKS_HOST_DEVICE i64 count() const { return points.count() * phases; }
  [[nodiscard]] TONKS_HOST_DEVICE i64 phase(i64 step) const { return step % period / (period / phases); }

  /// The distinct node at a point.
  [[nodiscard]] TONKS_HOST_DEVICE Index3 node(Index3 point) const {
    for (int axis = 0; axis < 3; ++axis) point[axis] = wrap(start[axis] + point[axis], distinct.points[axis]);
    return point;
  }
};

}  // namespace tonks
