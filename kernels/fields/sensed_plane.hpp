#pragma once

#include "core/grid/metric.hpp"
#include "core/physics/poisson.hpp"

namespace tonks {

/// A plane that is parallel to a wall, and whose mean potential the wall holds. φ is linear between the two
/// layers of nodes on either side of the plane.
struct SensedPlane {
  int axis;
  Extent nodes;     ///< one layer
  int below;        ///< the index of the lower layer along the axis
  double fraction;  ///< the position between the layers
  double area = 0;  ///< the sum of Metric::area_fraction over a layer

  SensedPlane(const Grid& grid, const Surface& wall) : axis(wall.side / 2), nodes(grid.nodes()) {
    const double position = grid.in_cells(axis, wall.sensed_at);
    below = std::min(static_cast<int>(position), grid.cells[axis] - 1);
    fraction = position - below;
    nodes.points[axis] = 1;
    for (int k = 0; k < nodes.count(); ++k) area += Metric(grid).area_fraction(nodes.point(k), axis);
  }

  /// The contribution of the kth node of a layer to the mean potential.
  [[nodiscard]] TONKS_HOST_DEVICE double term(const PotentialView& view, i64 k) const {
    if (k >= nodes.count()) return 0;
    const Index3 node = nodes.point(static_cast<int>(k));
    const int stride = view.nodes.stride(axis);
    const int index = view.nodes.index(node) + below * stride;
    return Metric(view.grid).area_fraction(node, axis) / area *
           ((1 - fraction) * view.values[index] + fraction * view.values[index + stride]);
  }
};

}  // namespace tonks
