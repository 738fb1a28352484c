// The field at the sides that stand for an unbounded plasma, or for open space around objects.
//
// Far from a body, the potential in a plasma with the Debye length λ falls as exp(−r/λ)/r in 3D, as K₀(r/λ)
// in 2D, and as exp(−r/λ) in 1D. A side takes the logarithmic slope α of this solution as its Robin
// condition.
#include <utility>

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

/// 1/λ² at a point of a side. A species that drifts fast screens little, so its drift counts as heat.
double screening_at(const Problem& problem, const Surface& side, const SpacetimePoint& where) {
  double sum = 0;
  if (!problem.fields.self_consistent) return sum;
  for (const Fluid& fluid : problem.fluids) sum += fluid.screening();
  for (std::size_t i = 0; i < problem.species.size(); ++i) {
    if (!lets_in(problem, side, i)) continue;
    const Species& species = problem.species[i];
    const VelocityTables none;
    const VelocityTables& tables = species.distribution.tables ? *species.distribution.tables : none;
    double square = 0;
    for (int axis = 0; axis < 3; ++axis)
      square += (species.temperature[axis](where) / species.mass + std::pow(tables.deviation[axis], 2)) / 3 +
                std::pow(species.drift[axis](where) + tables.mean[axis], 2);
    const double kappa = species.distribution.kappa;
    if (kappa > 0) square *= (kappa - 1.5) / (kappa - 0.5);
    const double own =
        species.density(where) * species.charge * species.charge / (kEpsilon0 * species.mass * square);
    sum += std::isfinite(own) && own > 0 ? own : 0;
  }
  return sum;
}

bool has_robin_condition(const Problem& problem, const Surface& side) {
  return side.material == Material::ambient || (side.material == Material::open && problem.embedded_boundary);
}

/// Where the potential comes from, and in how many dimensions it spreads.
struct FarField {
  SpacetimePoint center{};
  std::array<bool, 3> spreads{};
  int dimensions = 0;

  explicit FarField(const Problem& problem) {
    const Grid& grid = problem.grid;
    Point middle = make_vec<3>([&](int axis) { return 0.5 * grid.cells[axis]; });
    if (const EmbeddedBoundary* objects = problem.embedded_boundary.get()) {
      Point sum{};
      double count = 0;
      for (int i = 0; i < std::ssize(objects->skin); ++i) {
        if (objects->skin[i] == 0) continue;
        sum = sum + point_of(grid.nodes().point(i));
        ++count;
      }
      if (count > 0) middle = (1 / count) * sum;
    }
    center = spacetime_point(grid, middle, 0);
    for (std::size_t k = 0; k < problem.surfaces.size() && !problem.surfaces[k].is_object(); ++k) {
      if (!has_robin_condition(problem, problem.surfaces[k])) continue;
      const int axis = problem.surfaces[k].side / 2;
      dimensions += std::exchange(spreads[axis], true)     ? 0
                    : axis > 0 || !grid.is_round()         ? 1
                    : grid.geometry == Geometry::spherical ? 3
                                                           : 2;
      const Surface& opposite = problem.surfaces[k ^ 1];
      if (!has_robin_condition(problem, opposite)) center[axis] = grid.coordinate(axis, opposite.side % 2);
    }
    if (grid.is_round()) center[0] = 0;
  }
};

/// α in 1/m.
double robin_coefficient(const Problem& problem, const FarField& far, const Surface& side,
                         const SpacetimePoint& where) {
  const Grid& grid = problem.grid;
  const double inverse_length =
      side.material == Material::ambient ? std::sqrt(screening_at(problem, side, where)) : 0;
  if (grid.is_round() && side.side == 0) return inverse_length;
  const auto offset =
      make_vec<3>([&](int axis) { return far.spreads[axis] ? where[axis] - far.center[axis] : 0; });
  const double r = std::max(std::sqrt(dot(offset, offset)), grid.smallest_spacing());
  const double cosine = std::max(std::abs(offset[side.side / 2]) / r, 0.05);
  if (far.dimensions == 3) return cosine * (inverse_length + 1 / r);
  if (far.dimensions == 1) return inverse_length;
  // In open space, φ ∝ ln(D/r) with the diagonal D of the box.
  if (side.material == Material::open)
    return cosine / (r * std::max(std::log(std::hypot(grid.size[0], grid.size[1]) / r), 0.3));
  const double x = inverse_length * r;
  return x == 0 ? 0
                : cosine * inverse_length *
                      (x > 100 ? 1 + 0.5 / x : std::cyl_bessel_k(1, x) / std::cyl_bessel_k(0, x));
}

}  // namespace

double potential_fraction_at(const Problem& problem, int body, const Surface& side) {
  const Grid& grid = problem.grid;
  const FarField far(problem);
  if (far.dimensions != 3) return 0;
  double radius = 0;
  for (const int node : nodes_of(grid, problem.surfaces, problem.embedded_boundary.get(), body)) {
    const SpacetimePoint own = spacetime_point(grid, point_of(grid.nodes().point(node)), 0);
    radius =
        std::max(radius, std::hypot(own[0] - far.center[0], own[1] - far.center[1], own[2] - far.center[2]));
  }
  const SpacetimePoint nearest = onto_side(grid, side.side, far.center);
  const double distance = std::abs(nearest[side.side / 2] - far.center[side.side / 2]);
  if (radius >= distance) return 0;
  return radius / distance * std::exp((radius - distance) * std::sqrt(screening_at(problem, side, nearest)));
}

void add_robin_terms(Problem& problem) {
  const Grid& grid = problem.grid;
  std::optional<FarField> far;
  for (const Surface& side : problem.surfaces) {
    if (!has_robin_condition(problem, side)) continue;
    if (!far) far.emplace(problem);
    const int axis = side.side / 2;
    for (const Index3& node : side_nodes(grid, side.side)) {
      const double term = robin_coefficient(problem, *far, side, spacetime_point(grid, point_of(node), 0)) *
                          Metric(grid).wall_fraction(node, axis) * std::pow(grid.smallest_spacing(), 2) /
                          grid.spacing(axis);
      if (term > 0) problem.robin_terms.emplace_back(grid.nodes().index(node), term);
    }
  }
}

}  // namespace tonks
