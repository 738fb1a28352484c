#pragma once

#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/device.hpp"

namespace tonks {

/// Replaces a point of the mesh by the node whose field it has. Returns the sign for the component `axis`.
/// A ghost node behind a symmetry plane has the mirror image of the field. A ghost node behind any other wall
/// has the field on the wall.
TONKS_HOST_DEVICE double ghost_image(const PotentialView& potential, bool staggered, int axis, Index3& node) {
  const Grid& grid = potential.grid;
  double sign = 1;
  for (int along = 0; along < grid.dimensions; ++along) {
    const int cells = grid.cells[along];
    const bool edge = staggered && along == axis;
    if (!grid.bounded[along] || node[along] < cells + (edge ? 0 : 1)) continue;
    const bool low = node[along] == cells + 2;
    const bool mirrored = potential.sides[2 * along + (low ? 0 : 1)] == Material::symmetry;
    if (mirrored && along == axis) sign = -1;
    node[along] = edge ? (low ? 0 : cells - 1) : mirrored ? grid.mirror(along, node[along]) : low ? 0 : cells;
  }
  return sign;
}

/// Computes E(n) = −∇φ(n) for the gather, in the layout of Dynamics::field and in the units of Scales.
///
/// The momentum-conserving scheme uses central differences on the nodes:
///   E(j) = (φ(j − 1) − φ(j + 1))/(2·dx).
/// The energy-conserving scheme uses the staggered field on the edges, which is stored at index j:
///   E(j + ½) = (φ(j) − φ(j + 1))/dx.
void take_gradient(Device& device, const Problem& problem, const PotentialView& potential, RealView field);

}  // namespace tonks
