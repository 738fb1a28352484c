#include "kernels/fields/gradient.hpp"

#include <algorithm>

#include "core/grid/embedded_boundary.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

/// The gradient away from surfaces. It skips the walls. GradientAtSurfaces then replaces the values at
/// objects.
struct PlainGradient {
  PotentialView potential;
  Extent mesh;
  RealView field;
  bool staggered;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const int dimensions = potential.grid.dimensions;
    const Grid& grid = potential.grid;
    if (grid.on_wall(node)) return;
    const std::uint16_t* owner = potential.materials.shapes.owner;
    const double factor = owner != nullptr && owner[index] != 0 ? 0 : staggered ? 1 : 0.5;
    const i64 first = i64{mesh.index(node)} * dimensions;
    i64 stride = 1;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions) continue;
      const int count = potential.nodes.points[axis];
      const int back = staggered ? 0 : node[axis] > 0 ? -1 : count - 1;
      const int ahead = node[axis] + 1 < count ? 1 : 1 - count;
      const double drop = potential.values[index + back * stride] - potential.values[index + ahead * stride];
      field.set(first + axis, factor * drop * potential.inverse_spacing[axis]);
      stride *= count;
    }
  }
};

struct TakeNodeFields {
  PotentialView potential;
  const int* nodes;
  double* node_fields;

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const int dimensions = potential.grid.dimensions;
    const int node = nodes[static_cast<int>(k) / dimensions];
    const int axis = static_cast<int>(k) % dimensions;
    node_fields[i64{node} * dimensions + axis] =
        potential.field_near_surface(potential.nodes.point(node), axis);
  }
};

/// Calls `visit(other, weight)` for a node and its up to 26 neighbours. The weight is ¼ for each axis along
/// which they differ.
template <class Visit>
TONKS_HOST_DEVICE void for_neighbours(const PotentialView& potential, const Index3& node,
                                      const Visit& visit) {
  const int dimensions = potential.grid.dimensions;
  for (int z = dimensions > 2 ? -1 : 0; z <= (dimensions > 2 ? 1 : 0); ++z) {
    TONKS_UNROLL_ON_GPU
    for (int k = 0; k < 9; ++k) {
      const Index3 shift{k % 3 - 1, k / 3 - 1, z};
      Index3 other = node;
      double weight = dimensions > 1 || shift[1] == 0 ? 1 : 0;
      for_axes(dimensions, [&](int along) {
        if (shift[along] != 0) weight *= potential.has_edge(node, along, shift[along]) ? 0.25 : 0;
        other = potential.beside(other, along, shift[along]);
      });
      visit(potential.nodes.index(other), weight);
    }
  }
}

/// One component of the gradient at any point of the mesh, including walls, ghost nodes and objects.
struct GradientAtSurfaces {
  PotentialView potential;
  Extent mesh;
  RealView field;
  bool staggered;
  const int* points;
  const double* node_fields;  ///< null without objects

  /// A particle next to an object also gathers from nodes inside the object. Such a node gets a weighted mean
  /// of the field on its neighbours outside the object.
  [[nodiscard]] TONKS_HOST_DEVICE double continued(const Index3& node, int axis) const {
    double sum = 0;
    double weights = 0;
    for_neighbours(potential, node, [&](int other, double weight) {
      const double value = node_fields[i64{other} * potential.grid.dimensions + axis];
      const bool counts = weight > 0 && potential.materials.shapes.owner[other] == 0;
      sum += counts ? weight * value : 0;
      weights += counts ? weight : 0;
    });
    return weights > 0 ? sum / weights : 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool inside(const Index3& node) const {
    return potential.materials.any() && potential.materials.shapes.owner[potential.nodes.index(node)] != 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double value(Index3 node, int axis) const {
    const double sign = ghost_image(potential, staggered, axis, node);
    if (inside(node) && (!staggered || inside(potential.beside(node, axis, 1))))
      return sign * continued(node, axis);
    if (node_fields != nullptr && !staggered)
      return sign * node_fields[i64{potential.nodes.index(node)} * potential.grid.dimensions + axis];
    if (staggered) return sign * potential.edge_field(node, axis);
    return sign * (potential.grid.on_wall(node, axis) ? potential.field_near_surface(node, axis)
                                                      : potential.central_field(node, axis));
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const int dimensions = potential.grid.dimensions;
    const int point = points[static_cast<int>(k) / dimensions];
    const int axis = static_cast<int>(k) % dimensions;
    field.set(i64{point} * dimensions + axis, value(mesh.point(point), axis));
  }
};

/// The points of the mesh that lie on a wall or behind it.
std::vector<int> wall_points(const Grid& grid, const Extent& mesh) {
  std::vector<int> found;
  for (int across = 0; across < grid.dimensions; ++across) {
    if (!grid.bounded[across]) continue;
    Extent layers = mesh;
    layers.points[across] -= grid.cells[across] - 1;
    for (int k = 0; k < layers.count(); ++k) {
      Index3 point = layers.point(k);
      if (point[across] > 0) point[across] += grid.cells[across] - 1;
      found.push_back(mesh.index(point));
    }
  }
  return found;
}

std::vector<int> distinct(std::vector<int> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// The nodes whose field is not the plain gradient or 0: those with a neighbour in another material, or with
/// an edge that an object changes.
std::vector<int> surface_nodes(const PotentialView& potential, const EmbeddedBoundary& boundary) {
  std::vector<int> found;
  for (int i = 0; i < potential.nodes.count(); ++i) {
    bool changes = false;
    const Index3 node = potential.nodes.point(i);
    for_axes(potential.grid.dimensions, [&](int axis) {
      if (!potential.has_edge(node, axis, 1)) return;
      const int next = potential.nodes.index(potential.beside(node, axis, 1));
      const bool outside = boundary.owner[i] == 0 || boundary.owner[next] == 0;
      changes = changes || (outside && (boundary.owner[i] != boundary.owner[next] ||
                                        boundary.flux_density_factor[axis][i] != 1));
    });
    if (changes)
      for_neighbours(potential, node, [&](int other, double /*weight*/) { found.push_back(other); });
  }
  // An edge is found from its lower end. The neighbours of its upper end count too.
  found = distinct(std::move(found));
  for (std::size_t k = 0, count = found.size(); k < count; ++k) {
    for_axes(potential.grid.dimensions, [&](int axis) {
      const int next = potential.nodes.index(potential.beside(potential.nodes.point(found[k]), axis, 1));
      if (boundary.owner[next] != 0) found.push_back(next);
    });
  }
  return distinct(std::move(found));
}

}  // namespace

Gradient::Gradient(Device& device, const Problem& problem, const PotentialView& potential)
    : device_(device), problem_(problem), potential_(potential) {
  const Extent mesh = problem.mesh();
  std::vector<int> special = wall_points(problem.grid, mesh);
  if (const EmbeddedBoundary* boundary = problem.embedded_boundary.get()) {
    for (const int node : surface_nodes(potential, *boundary))
      special.push_back(mesh.index(potential.nodes.point(node)));
    std::vector<int> needed;
    for (const int point : special) {
      Index3 node = mesh.point(point);
      ghost_image(potential, false, 0, node);
      needed.push_back(potential.nodes.index(node));
      if (boundary->owner[needed.back()] == 0) continue;
      for_neighbours(potential, node, [&](int other, double /*weight*/) {
        if (boundary->owner[other] == 0) needed.push_back(other);
      });
    }
    for (const LayerNode& own : boundary->layer) {
      const Corners corners(problem.grid, own.probe);
      for (int k = 0; k < corners.count(); ++k) needed.push_back(potential.nodes.index(corners.node(k)));
    }
    needed_ = Buffer<int>(device, distinct(std::move(needed)));
    node_fields_ = Buffer<double>(device, potential.nodes.count() * problem.grid.dimensions);
    node_fields_.clear();
  }
  special_ = Buffer<int>(device, distinct(std::move(special)));
}

i64 Gradient::bytes(const Problem& problem) {
  return problem.embedded_boundary ? 8 * problem.grid.nodes().count() * problem.grid.dimensions : 0;
}

void Gradient::take(RealView field) const {
  const bool staggered = problem_.numerics.scheme == Scheme::energy_conserving;
  const int dimensions = problem_.grid.dimensions;
  const auto at_surfaces = [&] {
    for_each(device_, special_.size() * dimensions,
             GradientAtSurfaces{potential_, problem_.mesh(), field, staggered, special_.data(),
                                node_fields_.data()});
  };
  {
    Branches branches(device_);
    for_each_point(device_, potential_.nodes, PlainGradient{potential_, problem_.mesh(), field, staggered});
    branches.next();
    if (node_fields_.size() == 0) return at_surfaces();
    for_each(device_, needed_.size() * dimensions,
             TakeNodeFields{potential_, needed_.data(), node_fields_.data()});
  }
  at_surfaces();
}

}  // namespace tonks
