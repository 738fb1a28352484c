// The finite differences of the field solve.
#pragma once

#include <cmath>

#include "core/base/constants.hpp"
#include "core/base/precision.hpp"
#include "core/grid/level_set.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

/// What the three-point −d²/dx² multiplies a wave of `mode` periods per box by: (2/dx)² sin²(k dx/2).
inline double laplacian_eigenvalue(double mode, int cells, double spacing) {
  return std::pow(2 * std::sin(kPi * std::min(mode, cells - mode) / cells) / spacing, 2);
}

/// What passes of the filter (¼, ½, ¼) multiply that wave by: cos²(k dx/2) each.
inline double binomial_filter(int mode, int cells, int passes) {
  return std::pow(std::cos(kPi * std::min(mode, cells - mode) / cells), 2 * passes);
}

/// A EmbeddedBoundary in a device's memory. All null without objects.
struct MaterialView {
  LevelSetView shapes;
  std::array<const float*, 3> conductance{};
  std::array<const float*, 3> stretch{};
  const double* permittivity = nullptr;  ///< by owner; 0 for a conductor
  const std::uint8_t* near = nullptr;

  [[nodiscard]] TONKS_HOST_DEVICE bool any() const { return permittivity != nullptr; }
  [[nodiscard]] TONKS_HOST_DEVICE double permittivity_at(int node) const {
    return any() ? permittivity[shapes.owner[node]] : 1;
  }
};

/// A potential on the distinct nodes, in the units of Scales. Each node has a volume around it, and
/// Poisson's equation is Gauss's law for that volume.
struct PotentialView {
  RealView values;
  RealView source;  ///< the charge density that it was solved from; read only on walls and conductors
  Grid grid;
  Extent nodes;
  std::array<double, 3> inverse_spacing;
  std::array<Material, 6> sides;  ///< of the bounded axes
  MaterialView materials;

  [[nodiscard]] TONKS_HOST_DEVICE Index3 beside(Index3 node, int axis, int shift) const {
    node[axis] = wrap(node[axis] + shift, nodes.points[axis]);
    return node;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double at(const Index3& node) const { return values[nodes.index(node)]; }

  /// Whether an edge leads from a node to the next, for a shift of 1, or to the one before, for −1.
  [[nodiscard]] TONKS_HOST_DEVICE bool has_edge(const Index3& node, int axis, int shift) const {
    return !grid.bounded[axis] || node[axis] != (shift > 0 ? grid.cells[axis] : 0);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Material wall_at(const Index3& node, int axis) const {
    return sides[2 * axis + (node[axis] == 0 ? 0 : 1)];
  }

  /// Whether a node lies on a conducting wall, other than one across an axis.
  [[nodiscard]] TONKS_HOST_DEVICE bool on_conductor(const Index3& node, int except = -1) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != except && grid.on_wall(node, axis) && wall_at(node, axis) == Material::conductor)
        return true;
    }
    return false;
  }

  /// −∂φ along the edge from a node to the next, as if it were whole.
  [[nodiscard]] TONKS_HOST_DEVICE double slope(const Index3& node, int axis) const {
    return (at(node) - at(beside(node, axis, 1))) * inverse_spacing[axis];
  }

  /// What the slope of that edge is multiplied by to give the flux through its face.
  [[nodiscard]] TONKS_HOST_DEVICE double conductance(const Index3& node, int axis) const {
    return Metric(grid).area_fraction(node, axis) *
           (materials.any() ? materials.conductance[axis][nodes.index(node)] : 1);
  }

  /// εE on that edge, which is E on the part of it that lies in a vacuum.
  [[nodiscard]] TONKS_HOST_DEVICE double edge_field(const Index3& node, int axis) const {
    return slope(node, axis) * (materials.any() ? materials.stretch[axis][nodes.index(node)] : 1);
  }

  /// εE² of the edges that start at a node, times their volumes in cells.
  [[nodiscard]] TONKS_HOST_DEVICE double field_square(const Index3& node) const {
    double square = 0;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < grid.dimensions && has_edge(node, axis, 1))
        square += conductance(node, axis) * slope(node, axis) * slope(node, axis);
    }
    return square;
  }

  /// The flux out of a node's volume less the charge in it: 0 on a free node, and on a conductor's its
  /// surface charge.
  [[nodiscard]] TONKS_HOST_DEVICE double gauss_residual(const Index3& node) const {
    double flux = 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const Index3 before = beside(node, axis, -1);
      if (has_edge(node, axis, 1))
        flux += conductance(node, axis) * slope(node, axis) * inverse_spacing[axis];
      if (has_edge(node, axis, -1))
        flux -= conductance(before, axis) * slope(before, axis) * inverse_spacing[axis];
    }
    return flux - Metric(grid).volume_fraction(node) * source[nodes.index(node)];
  }

  /// E on a node: the mean of its two edges, or on a surface the field just off it.
  [[nodiscard]] TONKS_HOST_DEVICE double node_field(const Index3& node, int axis) const {
    if (materials.any() || grid.on_wall(node, axis)) return field_near_surface(node, axis);
    return 0.5 * (at(beside(node, axis, -1)) - at(beside(node, axis, 1))) * inverse_spacing[axis];
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE double field_near_surface(const Index3& node, int axis) const {
    const double permittivity = materials.permittivity_at(nodes.index(node));
    const bool wall = grid.on_wall(node, axis);
    if (wall && wall_at(node, axis) == Material::symmetry) return 0;
    double sum = 0;
    int edges = 0;
    for (int shift = -1; shift <= 1; shift += 2) {
      const Index3 other = beside(node, axis, shift);
      if (!has_edge(node, axis, shift) || permittivity + materials.permittivity_at(nodes.index(other)) == 0)
        continue;
      sum += edge_field(shift > 0 ? node : other, axis);
      ++edges;
    }
    if (permittivity == 0) return edges > 0 ? sum / edges : 0;
    if (!wall || on_conductor(node, axis)) return sum / edges / permittivity;
    // Gauss's law over the half cell, with what leaves it sideways.
    double divergence = source[nodes.index(node)];
    for (int across = 0; across < grid.dimensions; ++across) {
      if (grid.on_wall(node, across)) continue;
      divergence += permittivity * (slope(beside(node, across, -1), across) - slope(node, across)) *
                    inverse_spacing[across];
    }
    return (sum + (node[axis] == 0 ? -0.5 : 0.5) * divergence / inverse_spacing[axis]) / permittivity;
  }
};

}  // namespace tonks
