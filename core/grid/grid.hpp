#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

inline constexpr std::array<const char*, 3> kAxisNames{"x", "y", "z"};

/// A side's number is twice its axis, and one more at the upper end.
inline constexpr std::array<const char*, 6> kSideNames{"x_low",  "x_high", "y_low",
                                                       "y_high", "z_low",  "z_high"};

using Index3 = std::array<int, 3>;

/// The size of a block of points that is stored with x running fastest.
struct Extent {
  Index3 points{1, 1, 1};

  [[nodiscard]] TONKS_HOST_DEVICE i64 count() const { return i64{points[0]} * points[1] * points[2]; }

  /// Extents hold fewer than 2³¹ points.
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

/// Brings an index that is less than one period outside [0, period) back into it.
TONKS_HOST_DEVICE int wrap(int index, int period) {
  if (index < 0) return index + period;
  return index >= period ? index - period : index;
}

/// A uniform grid, in metres. An axis past `dimensions` has one cell of 1 m, which makes
/// extensive values per m² in 1D and per m in 2D.
struct Grid {
  int dimensions = 1;
  Index3 cells{1, 1, 1};
  std::array<double, 3> size{1, 1, 1};
  std::array<double, 3> lower{0, 0, 0};
  std::array<bool, 3> bounded{};  ///< set by `prepare` from the walls. An axis without walls is periodic

  [[nodiscard]] bool is_periodic() const { return !bounded[0] && !bounded[1] && !bounded[2]; }
  [[nodiscard]] i64 cell_count() const { return Extent{cells}.count(); }

  /// The distinct nodes: the node at the upper end of a periodic axis is the one at its lower end.
  [[nodiscard]] TONKS_HOST_DEVICE Extent nodes() const { return mesh(1); }

  /// The nodes that particles of a shape touch. A wide one reaches a ghost node behind each wall: the
  /// upper ghost follows the last node, and the lower one comes last, where index −1 wraps to.
  [[nodiscard]] TONKS_HOST_DEVICE Extent mesh(int shape) const {
    Extent extent{cells};
    for (int axis = 0; axis < 3; ++axis) extent.points[axis] += !bounded[axis] ? 0 : shape == 1 ? 1 : 3;
    return extent;
  }

  /// The node that an index of the mesh stands for. A ghost is the mirror image of the node inside its wall.
  [[nodiscard]] TONKS_HOST_DEVICE int mirror(int axis, int index) const {
    return index <= cells[axis] ? index : index == cells[axis] + 1 ? cells[axis] - 1 : 1;
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool on_wall(const Index3& node, int axis) const {
    return bounded[axis] && (node[axis] == 0 || node[axis] == cells[axis]);
  }

  /// The nodes with both ends of each axis, as files hold them.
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

  /// Whether a coordinate is in the box, give or take a formula's rounding.
  [[nodiscard]] bool holds(int axis, double coordinate) const {
    return std::abs((coordinate - lower[axis]) / size[axis] - 0.5) <= 0.5 + 1e-9;
  }

  /// The coordinate at a fraction of the box; 0 along an axis that the grid lacks.
  [[nodiscard]] TONKS_HOST_DEVICE double coordinate(int axis, double fraction) const {
    return axis < dimensions ? lower[axis] + fraction * size[axis] : 0;
  }
};

}  // namespace tonks
