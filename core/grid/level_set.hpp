// The level-set method, which describes the objects for the particles. The level set ψ is the signed distance
// from the surface. It is stored on the nodes, and interpolated multilinearly:
//   ψ(x) = Σₖ wₖ(x)·ψₖ,   over the corners k of the cell.
// A point is inside an object if ψ ≤ 0. The outward normal is ∇ψ/|∇ψ|.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/formula.hpp"
#include "core/base/vec.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

/// A position, in cells from the lower corner of the box.
using Point = Vec3<double>;

/// Maps a point into the box. Wraps it along a periodic axis, and clamps it to the walls along a bounded
/// axis.
TONKS_HOST_DEVICE Point into_box(const Grid& grid, Point point) {
  for_axes(grid.dimensions, [&](int axis) {
    const double cells = grid.cells[axis];
    if (point[axis] >= 0 && point[axis] < cells) return;
    point[axis] = grid.bounded[axis] ? std::min(std::max(point[axis], 0.0), cells)
                                     : point[axis] - cells * std::floor(point[axis] / cells);
  });
  return point;
}

/// The corners of the cell that contains a point, with their multilinear weights.
class Corners {
 public:
  TONKS_HOST_DEVICE Corners(const Grid& grid, const Point& point) : count_(1 << grid.dimensions) {
    const Point inside = into_box(grid, point);
    for_axes(grid.dimensions, [&](int axis) {
      const int cells = grid.cells[axis];
      const double x = inside[axis];
      nodes_[axis][0] = std::min(std::max(static_cast<int>(x), 0), cells - 1);
      nodes_[axis][1] = grid.bounded[axis] ? nodes_[axis][0] + 1 : wrap(nodes_[axis][0] + 1, cells);
      fraction_[axis] = x - nodes_[axis][0];
    });
  }

  [[nodiscard]] TONKS_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] TONKS_HOST_DEVICE Index3 node(int corner) const {
    const auto along = [&](int axis) {
      return (corner >> axis & 1) != 0 ? nodes_[axis][1] : nodes_[axis][0];
    };
    return {along(0), along(1), along(2)};
  }

  /// The weight of a corner. If `derivative` is an axis, returns the derivative of the weight along this
  /// axis.
  [[nodiscard]] TONKS_HOST_DEVICE double weight(int corner, int derivative = -1) const {
    double product = 1;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool upper = (corner >> axis & 1) != 0;
      product *= axis == derivative ? (upper ? 1 : -1) : upper ? fraction_[axis] : 1 - fraction_[axis];
    }
    return product;
  }

  /// The distance from a corner to the point along an axis, in cells.
  [[nodiscard]] TONKS_HOST_DEVICE double offset(int corner, int axis) const {
    return (axis == 0 ? fraction_[0] : axis == 1 ? fraction_[1] : fraction_[2]) - (corner >> axis & 1);
  }

 private:
  int count_;
  std::array<std::array<int, 2>, 3> nodes_{};
  Point fraction_{};
};

/// Interpolates linearly between values on the nodes.
template <class Values>
TONKS_HOST_DEVICE double value_at(const Grid& grid, const Values& values, const Point& point) {
  const Corners corners(grid, point);
  double sum = 0;
  for (int k = 0; k < corners.count(); ++k)
    sum += corners.weight(k) * values[grid.nodes().index(corners.node(k))];
  return sum;
}

/// Divides the integer `total` among the corners in proportion to `weight(corner)`.
/// Calls `add(node, amount)` for them. The amounts are integers, and their sum is exactly `total`.
template <class Weight, class Add>
TONKS_HOST_DEVICE void scatter_to_corners(const Corners& corners, u64 total, const Weight& weight,
                                          const Add& add) {
  double sum = 0;
  for (int k = 0; k < corners.count(); ++k) sum += weight(k);
  double so_far = 0;
  u64 given = 0;
  for (int k = 0; k < corners.count(); ++k) {
    so_far += weight(k);
    const auto due = static_cast<u64>(static_cast<double>(total) * (sum > 0 ? so_far / sum : 1));
    if (due != given) add(corners.node(k), due - given);
    given = due;
  }
}

/// Marks a cell that has corners inside and outside the objects.
inline constexpr std::uint8_t kCutCell = 2;

struct LevelSetView {
  Grid grid;
  /// ψ on the nodes, in units of the smallest cell size. It is clamped far from the surfaces. Null without
  /// objects.
  const float* level_set = nullptr;
  /// For each node, 1 + the index in Problem::surfaces of the object that contains it, or 0.
  const std::uint16_t* owner = nullptr;
  /// For a node inside an object that has a neighbour outside, 1 + the index of the object that particles
  /// meet between the two. This is not the owner under a coating that is thinner than a cell. 0 for other
  /// nodes.
  const std::uint16_t* skin = nullptr;

  /// ψ on the corners of the cell that contains a point.
  struct Cell {
    Corners corners;
    std::array<double, 8> values;

    TONKS_HOST_DEVICE Cell(const LevelSetView& shapes, const Point& point) : corners(shapes.grid, point) {
      const Extent nodes = shapes.grid.nodes();
      TONKS_UNROLL_ON_GPU
      for (int k = 0; k < 8; ++k)
        values[k] = k < corners.count() ? shapes.level_set[nodes.index(corners.node(k))] : 0;
    }

    /// ψ, or its derivative along an axis, at the point plus `shift`.
    [[nodiscard]] TONKS_HOST_DEVICE double at(int derivative, const Vec3<double>& shift = {}) const {
      const auto between = [&](int axis, double low, double high) {
        const double fraction = corners.offset(0, axis) + shift[axis];
        return axis == derivative ? high - low : (1 - fraction) * low + fraction * high;
      };
      const auto plane = [&](int k) {
        return between(1, between(0, values[k], values[k + 1]), between(0, values[k + 2], values[k + 3]));
      };
      return between(2, plane(0), plane(4));
    }
  };

  /// ψ at a point. If `derivative` is an axis, returns the derivative of ψ along this axis, per cell.
  [[nodiscard]] TONKS_HOST_DEVICE double at(const Point& point, int derivative = -1) const {
    return Cell(*this, point).at(derivative);
  }

  /// The unit normal, which points out of the object. It is the zero vector where ∇ψ = 0.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> normal(const Point& point) const {
    const Cell cell(*this, point);
    Vec3<double> slope{};
    for_axes(grid.dimensions, [&](int axis) { slope[axis] = cell.at(axis) / grid.spacing(axis); });
    const double square = dot(slope, slope);
    return square > 0 ? (1 / std::sqrt(square)) * slope : slope;
  }

  /// The index in Problem::surfaces of the object on whose surface a point lies, or −1 if no corner of the
  /// cell is in an object. A point deep inside an object belongs to this object.
  [[nodiscard]] TONKS_HOST_DEVICE int surface_at(const Point& point) const {
    const Corners corners(grid, point);
    int surface = -1;
    double most = -1;
    for (int k = 0; k < corners.count(); ++k) {
      const int own = skin[grid.nodes().index(corners.node(k))];
      const int inner = owner[grid.nodes().index(corners.node(k))];
      const double weight = corners.weight(k) + (own != 0 ? 1 : 0);
      if (inner == 0 || weight <= most) continue;
      most = weight;
      surface = (own != 0 ? own : inner) - 1;
    }
    return surface;
  }

  /// Finds where the segment from + s·path, with 0 ≤ s ≤ most, first enters an object. Returns s just before
  /// the entry, or 2 if the segment enters no object. ψ is tested at every cell face on the way, so that a
  /// particle cannot jump over a thin plate. Bisection then locates the entry.
  [[nodiscard]] TONKS_HOST_DEVICE double free_fraction(const Point& from, const Point& path,
                                                       double most) const {
    // A particle that starts slightly inside an object may move outwards.
    const Cell start(*this, from);
    bool was_inside = start.at(-1) <= 0;
    double slope = 0;
    for_axes(was_inside ? grid.dimensions : 0, [&](int axis) { slope += path[axis] * start.at(axis); });
    if (slope < 0) return 0;
    constexpr int kMaxFaces = 10000;
    double before = 0;
    for (int face = 0; before < most && face < kMaxFaces; ++face) {
      double next = most;
      for_axes(grid.dimensions, [&](int axis) {
        if (path[axis] == 0) return;
        const double x = from[axis] + before * path[axis];
        next = std::min(next,
                        ((path[axis] > 0 ? std::floor(x + 1e-8) + 1 : std::ceil(x - 1e-8) - 1) - from[axis]) /
                            path[axis]);
      });
      const bool is_inside = at(multiply_add(next, path, from)) <= 0;
      if (is_inside && !was_inside) {
        // This part of the segment lies in one cell.
        const double middle = (before + next) / 2;
        const Cell cell(*this, multiply_add(middle, path, from));
        const auto inside = [&](double part) { return cell.at(-1, (part - middle) * path) <= 0; };
        TONKS_NO_UNROLL
        for (int round = 0; round < 24; ++round)
          (inside((before + next) / 2) ? next : before) = (before + next) / 2;
        return before;
      }
      was_inside = is_inside;
      before = next;
    }
    return 2;
  }
};

/// The fraction of the control volume of a node that is outside the objects: ½ + ψ, clamped to [0, 1].
TONKS_HOST_DEVICE double open_fraction(float level_set) {
  return std::min(std::max(0.5 + level_set, 0.0), 1.0);
}

TONKS_HOST_DEVICE SpacetimePoint spacetime_point(const Grid& grid, const Point& point, double time) {
  return {grid.coordinate(0, point[0] / grid.cells[0]), grid.coordinate(1, point[1] / grid.cells[1]),
          grid.coordinate(2, point[2] / grid.cells[2]), time};
}

TONKS_HOST_DEVICE Point point_of(const Index3& node) {
  return {{1.0 * node[0], 1.0 * node[1], 1.0 * node[2]}};
}

}  // namespace tonks
