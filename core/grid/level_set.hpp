// Objects as particles see them: the places where a function that is linear between the nodes is not
// positive.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/formula.hpp"
#include "core/base/vec.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

/// A place, in cells from the lower corner of the box.
using Point = Vec3<double>;

/// Brings a point into the box: around a periodic axis, or onto the wall that it is beyond.
TONKS_HOST_DEVICE Point into_box(const Grid& grid, Point point) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double cells = grid.cells[axis];
    point[axis] = grid.bounded[axis] ? std::min(std::max(point[axis], 0.0), cells)
                                     : point[axis] - cells * std::floor(point[axis] / cells);
  }
  return point;
}

/// The nodes around a point, with their linear weights.
class Corners {
 public:
  TONKS_HOST_DEVICE Corners(const Grid& grid, const Point& point) : count_(1 << grid.dimensions) {
    const Point inside = into_box(grid, point);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const int cells = grid.cells[axis];
      const double x = inside[axis];
      nodes_[axis][0] = std::min(std::max(static_cast<int>(x), 0), cells - 1);
      nodes_[axis][1] = grid.bounded[axis] ? nodes_[axis][0] + 1 : wrap(nodes_[axis][0] + 1, cells);
      fraction_[axis] = x - nodes_[axis][0];
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] TONKS_HOST_DEVICE Index3 node(int corner) const {
    return {nodes_[0][corner & 1], nodes_[1][corner >> 1 & 1], nodes_[2][corner >> 2]};
  }

  /// With an axis, the weight's derivative along it.
  [[nodiscard]] TONKS_HOST_DEVICE double weight(int corner, int derivative = -1) const {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool upper = (corner >> axis & 1) != 0;
      product *= axis == derivative ? (upper ? 1 : -1) : upper ? fraction_[axis] : 1 - fraction_[axis];
    }
    return product;
  }

 private:
  int count_;
  std::array<std::array<int, 2>, 3> nodes_{};
  Point fraction_{};
};

/// Calls `add(node, share)` with whole shares, by `weight(corner)`, that add up to `total` exactly.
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

/// Marks a cell that the surface of a conductor passes through, and that of no dielectric.
inline constexpr std::uint8_t kCutCell = 2;

struct LevelSetView {
  Grid grid;
  const float* level_set =
      nullptr;  ///< near an object, the distance from it in smallest spacings; null without objects
  const std::uint16_t* owner = nullptr;  ///< the index of the surface that a node is in, plus 1, or 0

  /// With an axis, the derivative along it, per cell.
  [[nodiscard]] TONKS_HOST_DEVICE double at(const Point& point, int derivative = -1) const {
    const Corners corners(grid, point);
    double sum = 0;
    for (int k = 0; k < corners.count(); ++k)
      sum += corners.weight(k, derivative) * level_set[grid.nodes().index(corners.node(k))];
    return sum;
  }

  /// Out of the object. It is 0 where the level is flat.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> normal(const Point& point) const {
    Vec3<double> slope{};
    for (int axis = 0; axis < grid.dimensions; ++axis) slope[axis] = at(point, axis) / grid.spacing(axis);
    const double square = dot(slope, slope);
    return square > 0 ? (1 / std::sqrt(square)) * slope : slope;
  }

  /// The surface that a point on one belongs to, or −1.
  [[nodiscard]] TONKS_HOST_DEVICE int surface_at(const Point& point) const {
    const Corners corners(grid, point);
    int surface = -1;
    double most = -1;
    for (int k = 0; k < corners.count(); ++k) {
      const int own = owner[grid.nodes().index(corners.node(k))];
      if (own == 0 || corners.weight(k) <= most) continue;
      most = corners.weight(k);
      surface = own - 1;
    }
    return surface;
  }

  /// The part of the way from `from` to `from + path` that is free: just short of where it first enters
  /// an object, or 2 if it does not. Every face of a cell is looked at, so the thinnest plate stops it.
  [[nodiscard]] TONKS_HOST_DEVICE double free_fraction(const Point& from, const Point& path,
                                                       double most) const {
    const auto inside = [&](double part) { return at(multiply_add(part, path, from)) <= 0; };
    // One that starts inside, by a hair, may leave.
    bool was_inside = inside(0);
    double slope = 0;
    for (int axis = 0; was_inside && axis < grid.dimensions; ++axis) slope += path[axis] * at(from, axis);
    if (slope < 0) return 0;
    constexpr int kMostFaces = 10000;
    double before = 0;
    for (int face = 0; before < most && face < kMostFaces; ++face) {
      double next = most;
      for (int axis = 0; axis < grid.dimensions; ++axis) {
        if (path[axis] == 0) continue;
        const double x = from[axis] + before * path[axis];
        next = std::min(next,
                        ((path[axis] > 0 ? std::floor(x + 1e-8) + 1 : std::ceil(x - 1e-8) - 1) - from[axis]) /
                            path[axis]);
      }
      const bool is_inside = inside(next);
      if (is_inside && !was_inside) {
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

/// The part of a node's volume that lies outside the objects.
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
