// Photoemission. A surface emits in proportion to the cosine of the angle of incidence of the light, and not
// at all in a shadow. A round grid takes the mean over all directions that its symmetry does not tell apart.
#include <fmt/format.h>

#include <span>

#include "core/base/formula_algebra.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

class Light {
 public:
  Light(const Problem& problem, const Vec3<double>& towards) : problem_(problem), grid_(problem.grid) {
    const Vec3<double> unit = (1 / std::sqrt(dot(towards, towards))) * towards;
    const double across = std::hypot(unit[0], unit[2]);
    if (!grid_.is_round() || (across == 0 && grid_.geometry == Geometry::cylindrical)) {
      directions_ = {unit};
      return;
    }
    constexpr int kDirections = 64;
    for (int k = 0; k < kDirections; ++k) {
      const double part = (k + 0.5) / kDirections;
      directions_.push_back(
          grid_.geometry == Geometry::spherical
              ? Vec3<double>{{1 - 2 * part, 0, 2 * std::sqrt(part * (1 - part))}}
              : Vec3<double>{{across * std::cos(kPi * part), unit[1], across * std::sin(kPi * part)}});
    }
  }

  /// The flux on a surface with this outward normal, relative to normal incidence. `point` is in cells.
  [[nodiscard]] double on(const Point& point, const Vec3<double>& normal) const {
    const auto start = make_vec<3>([&](int axis) {
      return axis < grid_.dimensions ? grid_.lower[axis] + point[axis] * grid_.spacing(axis) +
                                           kStep * grid_.smallest_spacing() * normal[axis]
                                     : 0;
    });
    double sum = 0;
    for (const Vec3<double>& direction : directions_) {
      if (dot(normal, direction) > 0 && is_free(start, direction)) sum += dot(normal, direction);
    }
    return sum / static_cast<double>(directions_.size());
  }

 private:
  static constexpr double kStep = 0.1;  ///< the shortest step along a ray, in cells

  /// Follows a ray until it leaves the box. Only objects and the inner wall of a round grid cast shadows.
  [[nodiscard]] bool is_free(const Vec3<double>& start, const Vec3<double>& direction) const {
    const double longest = 10 * grid_.longest_side();
    for (double length = 0; length < longest;) {
      Vec3<double> at = multiply_add(length, direction, start);
      if (grid_.is_round()) at[0] = std::hypot(at[0], at[2]);
      Point point{};
      for (int axis = 0; axis < grid_.dimensions; ++axis) {
        point[axis] = grid_.in_cells(axis, at[axis]);
        if (grid_.bounded[axis] && !grid_.holds(axis, at[axis]))
          return !(grid_.is_round() && axis == 0 && point[0] < 0);
      }
      const double distance =
          problem_.embedded_boundary ? problem_.embedded_boundary->view(grid_).at(point) : 1;
      if (distance < 0) return false;
      length += std::max(0.5 * distance, kStep) * grid_.smallest_spacing();
    }
    return true;
  }

  const Problem& problem_;
  const Grid& grid_;
  std::vector<Vec3<double>> directions_;
};

Formula illumination_of_side(const Problem& problem, const Light& light, int side, double& brightest) {
  const Grid& grid = problem.grid;
  Extent lattice;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (axis != side / 2 && (problem.embedded_boundary || grid.is_round()))
      lattice.points[axis] = 2 * grid.cells[axis] + 1;
  }
  Vec3<double> normal{};
  normal[side / 2] = side % 2 == 0 ? 1 : -1;
  return sampled(grid, lattice, [&](const SpacetimePoint& where) {
    Point point = make_vec<3>([&](int axis) { return grid.in_cells(axis, where[axis]); });
    point[side / 2] = side % 2 * grid.cells[side / 2];
    const double own = light.on(point, normal);
    brightest = std::max(brightest, own);
    return own;
  });
}

}  // namespace

void prepare_light(const Problem& problem, Source& source, Findings& findings) {
  const std::string key = source.key() + ".light_from";
  findings.require(source.surface >= 0, key, "light needs a surface. Add 'wall'.");
  findings.require(dot(*source.light, *source.light) > 0, key, "a direction cannot be [0, 0, 0].");
  if (!findings.is_valid(key)) return;
  const Surface& surface = problem.surfaces[source.surface];
  const Light light(problem, *source.light);
  double brightest = 0;
  if (surface.is_object()) {
    const LevelSetView shapes = problem.embedded_boundary->view(problem.grid);
    for (const Facet& facet : facets_of(problem.grid, *problem.embedded_boundary, source.surface))
      brightest = std::max(brightest, source.illumination.emplace_back(
                                          light.on(facet.middle, edge_normal(shapes, facet.middle))));
  } else {
    source.rate = source.rate * illumination_of_side(problem, light, surface.side, brightest);
  }
  if (brightest == 0)
    findings.warn(
        key, fmt::format("no light reaches '{}'. The direction points from the surface towards the light.",
                         surface.name));
}

}  // namespace tonks
