#include "kernels/fields/surface_layer.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/fields/gradient.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks {
namespace {

/// The array that particles gather from.
struct GatheredField {
  Extent mesh;
  int dimensions;
  RealView values;
  bool staggered;

  [[nodiscard]] TONKS_HOST_DEVICE double at(const Index3& node, int axis) const {
    return values[i64{mesh.index(node)} * dimensions + axis];
  }
  TONKS_HOST_DEVICE void set(const Index3& node, int axis, double value) const {
    values.set(i64{mesh.index(node)} * dimensions + axis, value);
  }
};

struct LayerAtObjects {
  PotentialView potential;
  GatheredField field;
  const LayerNode* nodes;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const LayerNode& own = nodes[i];
    // φ and E at the top of the layer. The terms with E remove the error of the linear interpolation of φ.
    const Corners corners(potential.grid, own.probe);
    Vec3<double> top{};
    double top_potential = 0;
    for (int k = 0; k < corners.count(); ++k) {
      const double weight = corners.weight(k);
      if (weight == 0) continue;
      top_potential += weight * potential.at(corners.node(k));
      for (int axis = 0; axis < field.dimensions; ++axis) {
        const double part = weight * potential.node_field(corners.node(k), axis);
        top[axis] += part;
        top_potential -= 0.5 * part * corners.offset(k, axis) / potential.inverse_spacing[axis];
      }
    }
    const Index3 edge = own.gap > 0 ? own.anchor : potential.beside(own.anchor, own.axis, -1);
    const double surface_potential = potential.at(own.anchor) - own.gap *
                                                                    potential.edge_field(edge, own.axis) /
                                                                    potential.inverse_spacing[own.axis];
    const double excess = 2 * (surface_potential - top_potential - dot(top, own.lever)) / own.thickness;
    field.staggered ? set_edges(own, top, excess) : set_node(own, top, excess);
  }

  /// Replaces the normal component. `excess` is E(0) − E(H).
  TONKS_HOST_DEVICE void set_node(const LayerNode& own, const Vec3<double>& top, double excess) const {
    if (own.height >= own.thickness) return;
    double change = dot(top, own.normal) + (1 - own.height / own.thickness) * excess;
    for (int axis = 0; axis < field.dimensions; ++axis) change -= own.normal[axis] * field.at(own.node, axis);
    for (int axis = 0; axis < field.dimensions; ++axis)
      field.set(own.node, axis, field.at(own.node, axis) + change * own.normal[axis]);
  }

  /// Sets the edges that start at the node and reach into the layer, except those that are parallel to the
  /// surface.
  TONKS_HOST_DEVICE void set_edges(const LayerNode& own, const Vec3<double>& top, double excess) const {
    for (int axis = 0; axis < field.dimensions; ++axis) {
      const double rise = 0.5 * own.normal[axis] / potential.inverse_spacing[axis];
      const double height = own.height + rise;
      if (std::abs(own.normal[axis]) > 1e-3 && height - std::abs(rise) < own.thickness)
        field.set(own.node, axis, top[axis] + own.normal[axis] * (1 - height / own.thickness) * excess);
    }
  }
};

/// At a wall, the layer is the first cell. The wall node stands for the particles of the first half cell, so
/// it gets the field in the middle of this half cell, by extrapolation from the first two edges. The momentum
/// balance of a sheath then has no error of first order.
struct LayerAtWall {
  PotentialView potential;
  GatheredField field;
  int side;

  TONKS_HOST_DEVICE void operator()(Index3 node, i64 /*index*/) const {
    const int axis = side / 2;
    const int way = side % 2 == 0 ? 1 : -1;
    node[axis] = side % 2 * potential.grid.cells[axis];
    for (int k = 0; k < 3 && potential.materials.any(); ++k) {
      if (potential.materials.shapes.owner[potential.nodes.index(potential.beside(node, axis, k * way))] != 0)
        return;
    }
    const Index3 first = potential.beside(node, axis, -(side % 2));
    field.set(node, axis,
              1.25 * potential.edge_field(first, axis) -
                  0.25 * potential.edge_field(potential.beside(first, axis, way), axis));
  }
};

/// Renews the ghost nodes of a higher-order shape. Behind a wall with a layer, the normal field continues its
/// line.
struct RenewGhosts {
  PotentialView potential;
  GatheredField field;
  int walls;
  int across;  ///< the kernel runs over the last three planes of the mesh along this axis

  TONKS_HOST_DEVICE void operator()(Index3 point, i64 /*index*/) const {
    point[across] += potential.grid.cells[across];
    for (int axis = 0; axis < field.dimensions; ++axis) {
      Index3 image = point;
      const double sign = ghost_image(potential, field.staggered, axis, image);
      bool is_ghost = false;
      for (int along = 0; along < field.dimensions; ++along)
        is_ghost = is_ghost || image[along] != point[along];
      if (!is_ghost) continue;
      double value = sign * field.at(image, axis);
      const int high = image[axis] > 0 ? 1 : 0;
      if (image[axis] != point[axis] && (walls >> (2 * axis + high) & 1) != 0) {
        image[axis] += 1 - 2 * high;
        value = 2 * value - field.at(image, axis);
      }
      field.set(point, axis, value);
    }
  }
};

}  // namespace

SurfaceLayer::SurfaceLayer(Device& device, const Problem& problem, const PotentialView& potential)
    : device_(device), problem_(problem), potential_(potential) {
  if (problem.embedded_boundary) nodes_ = Buffer<LayerNode>(device, problem.embedded_boundary->layer);
}

i64 SurfaceLayer::bytes(const Problem& problem) {
  return problem.embedded_boundary ? std::ssize(problem.embedded_boundary->layer) * i64{sizeof(LayerNode)}
                                   : 0;
}

void SurfaceLayer::apply(int surfaces, RealView field) const {
  if (surfaces == 0) return;
  const Grid& grid = problem_.grid;
  const GatheredField gathered{problem_.mesh(), grid.dimensions, field,
                               problem_.numerics.scheme == Scheme::energy_conserving};
  if ((surfaces & kObjectsBit) != 0)
    for_each(device_, nodes_.size(), LayerAtObjects{potential_, gathered, nodes_.data()});
  // The edges of the energy-conserving scheme already lie on the line.
  for (int side = 0; side < 6 && !gathered.staggered; ++side) {
    Extent face = grid.nodes();
    face.points[side / 2] = 1;
    if ((surfaces >> side & 1) != 0) for_each_point(device_, face, LayerAtWall{potential_, gathered, side});
  }
  for (int axis = 0; axis < 3 && problem_.numerics.shape > 1; ++axis) {
    Extent planes = gathered.mesh;
    planes.points[axis] = 3;
    if (grid.bounded[axis])
      for_each_point(device_, planes, RenewGhosts{potential_, gathered, surfaces, axis});
  }
}

}  // namespace tonks
