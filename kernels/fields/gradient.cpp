#include "kernels/fields/gradient.hpp"

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

/// The gradient in a box without objects. GradientAtSurfaces then replaces the values on the walls.
struct PlainGradient {
  PotentialView potential;
  Extent mesh;
  RealView field;
  bool staggered;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 index) const {
    const int dimensions = potential.grid.dimensions;
    const i64 first = i64{mesh.index(node)} * dimensions;
    i64 stride = 1;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions) continue;
      const int count = potential.nodes.points[axis];
      const int back = staggered ? 0 : node[axis] > 0 ? -1 : count - 1;
      const int ahead = node[axis] + 1 < count ? 1 : 1 - count;
      const double drop = potential.values[index + back * stride] - potential.values[index + ahead * stride];
      field.set(first + axis, (staggered ? 1 : 0.5) * drop * potential.inverse_spacing[axis]);
      stride *= count;
    }
  }
};

/// The gradient at any point of the mesh, including walls, ghost nodes and objects.
struct GradientAtSurfaces {
  PotentialView potential;
  Extent mesh;
  RealView field;
  bool staggered;
  int across = -1;  ///< if not −1, the kernel runs only over the wall nodes and ghost nodes along this axis

  /// A particle next to an object also gathers from nodes inside the object. Such a node gets a weighted mean
  /// of the field on its neighbours outside the object.
  [[nodiscard]] TONKS_HOST_DEVICE double continued(const Index3& node, int axis) const {
    double sum = 0;
    double weights = 0;
    const int dimensions = potential.grid.dimensions;
    const Extent around{{3, dimensions > 1 ? 3 : 1, dimensions > 2 ? 3 : 1}};
    for (int k = 0; k < around.count(); ++k) {
      Index3 other = node;
      double weight = 1;
      for (int along = 0; along < dimensions; ++along) {
        const int shift = around.point(k)[along] - 1;
        if (shift != 0) weight *= potential.has_edge(node, along, shift) ? 0.25 : 0;
        other = potential.beside(other, along, shift);
      }
      if (weight == 0 || inside(other)) continue;
      sum += weight * potential.node_field(other, axis);
      weights += weight;
    }
    return weights > 0 ? sum / weights : 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool inside(const Index3& node) const {
    return potential.materials.any() && potential.materials.shapes.owner[potential.nodes.index(node)] != 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE double value(Index3 node, int axis) const {
    const double sign = ghost_image(potential, staggered, axis, node);
    if (inside(node) && (!staggered || inside(potential.beside(node, axis, 1))))
      return sign * continued(node, axis);
    return sign * (staggered ? potential.edge_field(node, axis) : potential.node_field(node, axis));
  }

  TONKS_HOST_DEVICE void operator()(Index3 node, i64 /*index*/) const {
    if (across >= 0 && node[across] > 0) node[across] += potential.grid.cells[across] - 1;
    const int dimensions = potential.grid.dimensions;
    for (int axis = 0; axis < dimensions; ++axis)
      field.set(i64{mesh.index(node)} * dimensions + axis, value(node, axis));
  }
};

}  // namespace

void take_gradient(Device& device, const Problem& problem, const PotentialView& potential, RealView field) {
  const bool staggered = problem.numerics.scheme == Scheme::energy_conserving;
  const Extent mesh = problem.mesh();
  GradientAtSurfaces anywhere{potential, mesh, field, staggered};
  if (problem.embedded_boundary) return for_each_point(device, mesh, anywhere);
  for_each_point(device, potential.nodes, PlainGradient{potential, mesh, field, staggered});
  for (anywhere.across = 0; anywhere.across < 3; ++anywhere.across) {
    if (!problem.grid.bounded[anywhere.across]) continue;
    Extent layers = mesh;
    layers.points[anywhere.across] -= problem.grid.cells[anywhere.across] - 1;
    for_each_point(device, layers, anywhere);
  }
}

}  // namespace tonks
