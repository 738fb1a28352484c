#pragma once

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Replaces a point of the mesh by the node whose field it has. Returns the sign for the component `axis`.
/// A ghost node behind a symmetry plane has the mirror image of the field. A ghost node behind any other wall
/// has the field on the wall.
TONKS_HOST_DEVICE double ghost_image(const PotentialView& potential, bool staggered, int axis, Index3& node) {
  const Grid& grid = potential.grid;
  double sign = 1;
  for_axes(grid.dimensions, [&](int along) {
    const int cells = grid.cells[along];
    const bool edge = staggered && along == axis;
    if (!grid.bounded[along] || node[along] < cells + (edge ? 0 : 1)) return;
    const bool low = node[along] == cells + 2;
    const bool mirrored = potential.sides[2 * along + (low ? 0 : 1)] == Material::symmetry;
    if (mirrored && along == axis) sign = -1;
    node[along] = edge ? (low ? 0 : cells - 1) : mirrored ? grid.mirror(along, node[along]) : low ? 0 : cells;
  });
  return sign;
}

/// Computes E(n) = −∇φ(n) for the gather, in the layout of Dynamics::field and in the units of Scales.
///
/// The momentum-conserving scheme uses central differences on the nodes:
///   E(j) = (φ(j − 1) − φ(j + 1))/(2·dx).
/// The energy-conserving scheme uses the staggered field on the edges, which is stored at index j:
///   E(j + ½) = (φ(j) − φ(j + 1))/dx.
class Gradient {
 public:
  Gradient(Device& device, const Problem& problem, const PotentialView& potential);

  static i64 bytes(const Problem& problem);

  void take(RealView field) const;

  /// PotentialView::node_field of the last `take`, with adjacent components. It is valid only on the nodes
  /// near objects.
  [[nodiscard]] const double* node_fields() const { return node_fields_.data(); }

 private:
  Device& device_;
  const Problem& problem_;
  PotentialView potential_;
  Buffer<int> special_;  ///< the points of the mesh on walls, behind walls, and at the surfaces of objects
  Buffer<int> needed_;   ///< the nodes on which `node_fields_` is computed
  Buffer<double> node_fields_;
};

}  // namespace tonks
