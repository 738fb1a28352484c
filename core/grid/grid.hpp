#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

/// On a round grid, axis 0 is r, and axis 1 is z. The components of a vector are stored in the order (r, z,
/// θ), so that the components along the grid come first. This order is left-handed. Decks and files use (r,
/// θ, z).
enum class Geometry { cartesian, cylindrical, spherical };

using Index3 = std::array<int, 3>;

/// `index[axis]`. A GPU keeps an array in registers only if no subscript is a variable.
TONKS_HOST_DEVICE int index_along(const Index3& index, int axis) {
  return axis == 0 ? index[0] : axis == 1 ? index[1] : index[2];
}

/// The size of a 3D array of points. The x index varies fastest in memory.
struct Extent {
  Index3 points{1, 1, 1};

  [[nodiscard]] TONKS_HOST_DEVICE i64 count() const { return i64{points[0]} * points[1] * points[2]; }

  /// An Extent has fewer than 2³¹ points, so an int holds the index.
  [[nodiscard]] TONKS_HOST_DEVICE int index(const Index3& at) const {
    return at[0] + points[0] * (at[1] + points[1] * at[2]);
  }

  [[nodiscard]] TONKS_HOST_DEVICE int stride(int axis) const {
    return (axis > 0 ? points[0] : 1) * (axis > 1 ? points[1] : 1);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Index3 point(int index) const {
    const int row = index / points[0];
    return {index % points[0], row % points[1], row / points[1]};
  }
};

/// Calls `body(axis)` for each axis of a grid. The loop is unrolled, so that a GPU keeps small arrays in
/// registers.
template <class Body>
TONKS_HOST_DEVICE void for_axes(int dimensions, const Body& body) {
  TONKS_UNROLL_ON_GPU
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < dimensions) body(axis);
  }
}

/// Wraps an index into [0, period). The index must be less than one period outside this range.
TONKS_HOST_DEVICE int wrap(int index, int period) {
  if (index < 0) return index + period;
  return index >= period ? index - period : index;
}

/// A uniform grid, in metres. An unused axis (axis ≥ `dimensions`) has one cell of 1 m. So extensive
/// quantities are per m² on a Cartesian 1D grid, and per m on a Cartesian 2D grid and a cylindrical 1D grid.
/// The index of a side is 2·axis at the lower end, and 2·axis + 1 at the upper end.
struct Grid {
  int dimensions = 1;
  Index3 cells{1, 1, 1};
  std::array<double, 3> size{1, 1, 1};
  std::array<double, 3> lower{0, 0, 0};
  std::array<bool, 3> bounded{};  ///< set by `prepare` from the walls. An axis without walls is periodic
  Geometry geometry = Geometry::cartesian;
  int shape =
      1;  ///< a copy of Numerics::shape, on which the volumes of a round grid depend; set by `prepare`

  [[nodiscard]] TONKS_HOST_DEVICE bool is_round() const { return geometry != Geometry::cartesian; }
  /// Whether the grid starts at r = 0. This side is a symmetry plane that no particle can hit.
  [[nodiscard]] TONKS_HOST_DEVICE bool has_axis() const { return is_round() && lower[0] == 0; }
  /// Converts the index of a stored component to its index in decks and files, and back.
  [[nodiscard]] TONKS_HOST_DEVICE int file_component(int component) const {
    return is_round() && component > 0 ? 3 - component : component;
  }

  [[nodiscard]] bool is_periodic() const { return !bounded[0] && !bounded[1] && !bounded[2]; }
  [[nodiscard]] i64 cell_count() const { return Extent{cells}.count(); }

  /// The distinct nodes. On a periodic axis, the nodes at the two ends are the same node.
  [[nodiscard]] TONKS_HOST_DEVICE Extent nodes() const { return mesh(1); }

  /// The nodes that a shape function of this order can touch. A higher-order shape needs one ghost node
  /// behind each wall. The upper ghost node follows the last node. The lower ghost node is stored after the
  /// upper ghost node, so that the index −1 wraps to it.
  [[nodiscard]] TONKS_HOST_DEVICE Extent mesh(int order) const {
    Extent extent{cells};
    for (int axis = 0; axis < 3; ++axis) extent.points[axis] += !bounded[axis] ? 0 : order == 1 ? 1 : 3;
    return extent;
  }

  /// Maps an index of `mesh` to a node. A ghost node maps to its mirror image in the wall.
  [[nodiscard]] TONKS_HOST_DEVICE int mirror(int axis, int index) const {
    return index <= cells[axis] ? index : index == cells[axis] + 1 ? cells[axis] - 1 : 1;
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool on_wall(const Index3& node, int axis) const {
    return bounded[axis] && (index_along(node, axis) == 0 || index_along(node, axis) == cells[axis]);
  }
  [[nodiscard]] TONKS_HOST_DEVICE bool on_wall(const Index3& node) const {
    return on_wall(node, 0) || on_wall(node, 1) || on_wall(node, 2);
  }

  /// The nodes as the output files store them: both ends of each axis are included, also on a periodic axis.
  [[nodiscard]] Extent closed_nodes() const {
    Extent extent;
    for (int axis = 0; axis < dimensions; ++axis) extent.points[axis] = cells[axis] + 1;
    return extent;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double spacing(int axis) const { return size[axis] / cells[axis]; }

  [[nodiscard]] double smallest_spacing() const {
    double smallest = spacing(0);
    for (int axis = 1; axis < dimensions; ++axis) smallest = std::min(smallest, spacing(axis));
    return smallest;
  }

  [[nodiscard]] double largest_spacing() const {
    double largest = spacing(0);
    for (int axis = 1; axis < dimensions; ++axis) largest = std::max(largest, spacing(axis));
    return largest;
  }

  [[nodiscard]] double longest_side() const {
    return *std::max_element(size.begin(), size.begin() + dimensions);
  }

  /// A coordinate in m as a fraction of the box, and as a number of cells from the lower side.
  [[nodiscard]] TONKS_HOST_DEVICE double fraction(int axis, double coordinate) const {
    return (coordinate - lower[axis]) / size[axis];
  }
  [[nodiscard]] TONKS_HOST_DEVICE double in_cells(int axis, double coordinate) const {
    return (coordinate - lower[axis]) / spacing(axis);
  }

  /// Whether a coordinate is in the box, with a tolerance for the rounding errors of a formula.
  [[nodiscard]] bool holds(int axis, double coordinate) const {
    return std::abs(fraction(axis, coordinate) - 0.5) <= 0.5 + 1e-9;
  }

  /// The coordinate in m at a fraction of the box. It is 0 along an unused axis.
  [[nodiscard]] TONKS_HOST_DEVICE double coordinate(int axis, double fraction) const {
    return axis < dimensions ? lower[axis] + fraction * size[axis] : 0;
  }
};

}  // namespace tonks
