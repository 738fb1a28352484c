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
  const double* node_fields;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    const LayerNode own = nodes[i];
    // φ and E at the top of the layer. The terms with E remove the error of the linear interpolation of φ.
    const Corners corners(potential.grid, own.probe);
    Vec3<double> top{};
    double top_potential = 0;
    TONKS_UNROLL_ON_GPU
    for (int k = 0; k < 8; ++k) {
      if (k >= corners.count()) break;
      const double weight = corners.weight(k);
      const i64 corner = potential.nodes.index(corners.node(k));
      top_potential += weight * potential.values[corner];
      for_axes(field.dimensions, [&](int axis) {
        const double part = weight * node_fields[corner * field.dimensions + axis];
        top[axis] += part;
        top_potential -= 0.5 * part * corners.offset(k, axis) / potential.inverse_spacing[axis];
      });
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
    Vec3<double> old{};
    for_axes(field.dimensions,
             [&](int axis) { change -= own.normal[axis] * (old[axis] = field.at(own.node, axis)); });
    for_axes(field.dimensions,
             [&](int axis) { field.set(own.node, axis, old[axis] + change * own.normal[axis]); });
  }

  /// Sets the edges that start at the node and reach into the layer, except those that are parallel to the
  /// surface.
  TONKS_HOST_DEVICE void set_edges(const LayerNode& own, const Vec3<double>& top, double excess) const {
    for_axes(field.dimensions, [&](int axis) {
      const double rise = 0.5 * own.normal[axis] / potential.inverse_spacing[axis];
      const double height = own.height + rise;
      if (std::abs(own.normal[axis]) > 1e-3 && height - std::abs(rise) < own.thickness)
        field.set(own.node, axis, top[axis] + own.normal[axis] * (1 - height / own.thickness) * excess);
    });
  }
};

struct LayerAtWall {
  PotentialView potential;
  GatheredField field;
  int sides;  ///< a set of bits

  /// `at` has the index of a node on a wall, and the number of the wall among `sides`.
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 /*index*/) const {
    int side = 0;
    for (int skipped = 0; (sides >> side & 1) == 0 || skipped++ < at[1];) ++side;
    const Extent face{make_vec<3>([&](int along) {
                        return along == side / 2 ? 1 : potential.nodes.points[along];
                      }).component};
    if (at[0] >= face.count()) return;
    Index3 node = face.point(at[0]);
    const int axis = side / 2;
    const int way = side % 2 == 0 ? 1 : -1;
    node[axis] = side % 2 * potential.grid.cells[axis];
    for (int k = 0; k < 3 && potential.materials.any(); ++k) {
      if (potential.materials.shapes.owner[potential.nodes.index(potential.beside(node, axis, k * way))] != 0)
        return;
    }
    field.set(node, axis, field_of_wall_layer(potential, node, axis, side % 2));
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

SurfaceLayer::SurfaceLayer(Device& device, const Problem& problem, const PotentialView& potential,
                           const double* node_fields)
    : device_(device), problem_(problem), potential_(potential), node_fields_(node_fields) {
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
    for_each(device_, nodes_.size(), LayerAtObjects{potential_, gathered, nodes_.data(), node_fields_});
  // The edges of the energy-conserving scheme already lie on the line.
  Extent faces{{0, 0, 1}};
  for (int side = 0; side < 6 && !gathered.staggered; ++side) {
    if ((surfaces >> side & 1) == 0) continue;
    faces.points[0] =
        std::max(faces.points[0], static_cast<int>(grid.nodes().count() / grid.nodes().points[side / 2]));
    ++faces.points[1];
  }
  for_each_point(device_, faces, LayerAtWall{potential_, gathered, surfaces});
  for (int axis = 0; axis < 3 && problem_.numerics.shape > 1; ++axis) {
    Extent planes = gathered.mesh;
    planes.points[axis] = 3;
    if (grid.bounded[axis])
      for_each_point(device_, planes, RenewGhosts{potential_, gathered, surfaces, axis});
  }
}

}  // namespace tonks
