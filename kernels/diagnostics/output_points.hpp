#pragma once

#include "core/problem/output.hpp"

namespace tonks {

/// The points of a FieldOutput's arrays: a block of Grid::closed_nodes, once for each phase.
struct OutputPoints {
  Extent points;
  Index3 start{};
  Extent distinct;
  i64 period = 1;
  int phases = 1;

  OutputPoints(const Grid& grid, const FieldOutput& output)
      : points(grid.closed_nodes()), distinct(grid.nodes()) {
    if (!output.map) return;
    for (int axis = 0; axis < 3; ++axis)
      points.points[axis] = axis == output.map->axis ? points.points[axis] : 1;
    start = output.map->start;
    period = output.map->period;
    phases = output.map->phases;
  }

  [[nodiscard]] TONKS_HOST_DEVICE i64 count() const { return points.count() * phases; }
  [[nodiscard]] TONKS_HOST_DEVICE i64 phase(i64 step) const { return step % period / (period / phases); }

  /// `phase` for a step that is in the first period, or a little after it.
  [[nodiscard]] TONKS_HOST_DEVICE i64 phase_within(i64 step) const {
    if (period >= i64{1} << 31) return phase(step);
    return static_cast<u32>(step) % static_cast<u32>(period) / (static_cast<u32>(period) / phases);
  }

  /// `points.point(index)`, without a division in 1D.
  [[nodiscard]] TONKS_HOST_DEVICE Index3 point(int index) const {
    return index < points.points[0] ? Index3{index, 0, 0} : points.point(index);
  }

  /// The distinct node that corresponds to a point.
  [[nodiscard]] TONKS_HOST_DEVICE Index3 node(Index3 point) const {
    for (int axis = 0; axis < 3; ++axis) point[axis] = wrap(start[axis] + point[axis], distinct.points[axis]);
    return point;
  }
};

}  // namespace tonks
