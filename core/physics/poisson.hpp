// The finite differences of the field solve, on a periodic grid.
#pragma once

#include <cmath>

#include "core/constants.hpp"
#include "core/grid.hpp"
#include "core/views.hpp"

namespace tonks {

/// What the three-point −d²/dx² multiplies a wave of `mode` periods per box by: (2/dx)² sin²(k dx/2).
inline double laplacian_eigenvalue(int mode, int cells, double spacing) {
  return std::pow(2 * std::sin(kPi * std::min(mode, cells - mode) / cells) / spacing, 2);
}

/// What passes of the filter (¼, ½, ¼) multiply that wave by: cos²(k dx/2) each.
inline double binomial_filter(int mode, int cells, int passes) {
  return std::pow(std::cos(kPi * std::min(mode, cells - mode) / cells), 2 * passes);
}

/// A potential on the distinct nodes, in the units of Scales.
struct PotentialView {
  RealView values;
  Extent nodes;
  int dimensions;
  std::array<double, 3> inverse_spacing;

  /// The value `shift` nodes along an axis from a node.
  [[nodiscard]] TONKS_HOST_DEVICE double beside(Index3 node, int axis, int shift) const {
    node[axis] = wrap(node[axis] + shift, nodes.points[axis]);
    return values[nodes.index(node)];
  }

  /// E on the edge from a node to the next.
  [[nodiscard]] TONKS_HOST_DEVICE double edge_field(const Index3& node, int axis) const {
    return (beside(node, axis, 0) - beside(node, axis, 1)) * inverse_spacing[axis];
  }

  /// E on a node: the mean of its two edges.
  [[nodiscard]] TONKS_HOST_DEVICE double node_field(const Index3& node, int axis) const {
    return 0.5 * (beside(node, axis, -1) - beside(node, axis, 1)) * inverse_spacing[axis];
  }
};

}  // namespace tonks
