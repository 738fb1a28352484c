// The exact shapes of the objects, from which the embedded boundary is built.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/grid/level_set.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

/// The node that is `shift` nodes away along an axis. Returns nothing if this node would be behind a wall.
inline std::optional<Index3> shifted(const Grid& grid, Index3 node, int axis, int shift) {
  const int points = grid.nodes().points[axis];
  node[axis] += shift;
  if (grid.bounded[axis] && (node[axis] < 0 || node[axis] >= points)) return std::nullopt;
  node[axis] = (node[axis] % points + points) % points;
  return node;
}

inline Point along(Point point, int axis, double distance) {
  point[axis] += distance;
  return point;
}

/// Bisection: finds the point in [low, high] where a condition that is true at `low` becomes false.
inline double bisect(double low, double high, const std::function<bool(double)>& holds) {
  for (int round = 0; round < 30; ++round) (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return (low + high) / 2;
}

/// Evaluates the formulas of the objects at any point.
struct Shapes {
  const Grid& grid;
  const std::vector<Surface>& surfaces;

  /// 1 + the index in `surfaces` of the last object of this material that contains the point, or 0.
  [[nodiscard]] int find(const Point& point, Material material) const {
    const SpacetimePoint where = spacetime_point(grid, into_box(grid, point), 0);
    for (auto i = static_cast<int>(surfaces.size()); i > 0; --i) {
      const Surface& surface = surfaces[i - 1];
      if (surface.is_object() && surface.material == material && surface.shape_at(where) != 0) return i;
    }
    return 0;
  }

  [[nodiscard]] int owner(const Point& point) const {
    const int conductor = find(point, Material::conductor);
    return conductor != 0 ? conductor : find(point, Material::dielectric);
  }

  [[nodiscard]] bool conducts(int owner) const { return owner != 0 && surfaces[owner - 1].is_conductor(); }
  [[nodiscard]] double permittivity(int owner) const {
    return owner == 0 ? 1 : surfaces[owner - 1].permittivity;
  }

  /// ∫ds/ε from `low` to `high` along an axis, with s in cells. Assumes at most one dielectric interface.
  [[nodiscard]] double resistance(const Point& start, int axis, double low, double high) const {
    const auto dielectric = [&](double s) { return find(along(start, axis, s), Material::dielectric); };
    const double margin = 1e-9 * (high - low);
    const int first = dielectric(low + margin);
    const int last = dielectric(high - margin);
    const double interface =
        first == last ? high : bisect(low, high, [&](double s) { return dielectric(s) == first; });
    return (interface - low) / permittivity(first) + (high - interface) / permittivity(last);
  }
};

}  // namespace tonks
