// The finite-volume form of Poisson's equation, −∇·(ε∇φ) = ρ, in the units of Scales. Gauss's law for the
// control volume of node i is
//   Σⱼ aᵢⱼ·cᵢⱼ·(φᵢ − φⱼ)/dxᵢⱼ² = Vᵢ·ρᵢ.
// The sum is over the neighbours j of the node. Vᵢ and aᵢⱼ are the volume fraction and the area fraction of
// Metric. cᵢⱼ is the edge coefficient of EmbeddedBoundary, which describes dielectrics and cut cells. In
// a Cartesian vacuum away from walls, V = a = c = 1, and this is the three-point difference along each axis.
#pragma once

#include <cmath>

#include "core/base/constants.hpp"
#include "core/base/precision.hpp"
#include "core/grid/level_set.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

/// The eigenvalue of the three-point operator −d²/dx²: (2/dx)²·sin²(k·dx/2), with k = 2π·mode/(cells·dx).
inline double laplacian_eigenvalue(double mode, int cells, double spacing) {
  return std::pow(2 * std::sin(kPi * std::min(mode, cells - mode) / cells) / spacing, 2);
}

/// The transfer function of the binomial filter (¼, ½, ¼). Each pass multiplies a mode by cos²(k·dx/2).
inline double binomial_filter(int mode, int cells, int passes) {
  return std::pow(std::cos(kPi * std::min(mode, cells - mode) / cells), 2 * passes);
}

/// An EmbeddedBoundary in the memory of a device. All pointers are null if there are no objects.
struct MaterialView {
  LevelSetView shapes;
  std::array<const float*, 3> edge_coefficient{};
  std::array<const float*, 3> flux_density_factor{};
  std::array<const float*, 3> charge_transfer{};  ///< null without dielectrics
  const double* permittivity = nullptr;  ///< relative, indexed by the owner of a node; 0 for a conductor
  const std::uint8_t* cell_flags = nullptr;

  [[nodiscard]] TONKS_HOST_DEVICE bool any() const { return permittivity != nullptr; }
  [[nodiscard]] TONKS_HOST_DEVICE double permittivity_at(int node) const {
    return any() ? permittivity[shapes.owner[node]] : 1;
  }
};

/// The potential φ on the distinct nodes, in the units of Scales, and the differences that are taken of it.
struct PotentialView {
  RealView values;
  RealView source;  ///< ρ of the solve. It is read only at surfaces
  Grid grid;
  Extent nodes;
  std::array<double, 3> inverse_spacing;
  std::array<Material, 6> sides;  ///< the boundary conditions of the bounded axes
  MaterialView materials;
  /// The part of the extrapolation to a wall that `field_near_surface` leaves out. A Fluid screens a wall
  /// within its Debye length λ. If λ is far below a cell, the field on the wall must not act in the whole
  /// cell.
  double screened_part = 0;

  [[nodiscard]] TONKS_HOST_DEVICE Index3 beside(Index3 node, int axis, int shift) const {
    TONKS_UNROLL
    for (int own = 0; own < 3; ++own)
      node[own] = own == axis ? wrap(node[own] + shift, nodes.points[own]) : node[own];
    return node;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double at(const Index3& node) const { return values[nodes.index(node)]; }

  /// Whether the node has an edge to the next node (shift = 1) or to the previous node (shift = −1).
  [[nodiscard]] TONKS_HOST_DEVICE bool has_edge(const Index3& node, int axis, int shift) const {
    return !grid.bounded[axis] || index_along(node, axis) != (shift > 0 ? grid.cells[axis] : 0);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Material wall_at(const Index3& node, int axis) const {
    return index_along(node, axis) == 0 ? sides[2 * axis] : sides[2 * axis + 1];
  }

  /// For arrays that hold several steps, one after another: the view of a later step.
  [[nodiscard]] TONKS_HOST_DEVICE PotentialView frame(i64 index) const {
    PotentialView later = *this;
    later.values = values.from(index * nodes.count());
    later.source = source.from(index * nodes.count());
    return later;
  }

  /// Whether a node lies on a conducting wall. Walls normal to the axis `except` do not count.
  [[nodiscard]] TONKS_HOST_DEVICE bool on_conductor(const Index3& node, int except = -1) const {
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != except && grid.on_wall(node, axis) && wall_at(node, axis) == Material::conductor)
        return true;
    }
    return false;
  }

  /// (φᵢ − φᵢ₊₁)/dx on the edge from a node to the next node, without a correction for cut cells.
  [[nodiscard]] TONKS_HOST_DEVICE double slope(const Index3& node, int axis) const {
    return (at(node) - at(beside(node, axis, 1))) * inverse_spacing[axis];
  }

  /// a·c of the edge from a node to the next node. The flux through the face of the edge is a·c·slope.
  [[nodiscard]] TONKS_HOST_DEVICE double edge_coefficient(const Index3& node, int axis) const {
    return Metric(grid).area_fraction(node, axis) *
           (materials.any() ? materials.edge_coefficient[axis][nodes.index(node)] : 1);
  }

  /// The charge of a node just inside a dielectric lies on the surface, and not on the node. So a part of
  /// this charge adds to the flux on the outer side of a cut edge, beyond a·c·slope. Returns this part, for
  /// the edge from a node to the next node.
  [[nodiscard]] TONKS_HOST_DEVICE double transferred_flux(const Index3& node, int axis) const {
    if (materials.charge_transfer[axis] == nullptr) return 0;
    const double fraction = materials.charge_transfer[axis][nodes.index(node)];
    const auto charge = [&](const Index3& inner) {
      return Metric(grid).volume_fraction(inner) * source[nodes.index(inner)];
    };
    // A GPU loads both charges while it waits for the fraction.
    const double own = charge(node);
    const double next = charge(beside(node, axis, 1));
    return fraction == 0 ? 0 : fraction * (fraction > 0 ? own : next) / inverse_spacing[axis];
  }

  /// εE on the edge from a node to the next node. This equals E on the part of the edge that is in vacuum.
  [[nodiscard]] TONKS_HOST_DEVICE double edge_field(const Index3& node, int axis) const {
    if (!materials.any()) return slope(node, axis);
    const double transferred = transferred_flux(node, axis);
    return slope(node, axis) * materials.flux_density_factor[axis][nodes.index(node)] +
           (transferred == 0 ? 0 : transferred / Metric(grid).area_fraction(node, axis));
  }

  /// Σ a·c·slope² over the edges that start at a node: the node's contribution to ∫εE² dV, with dV in cells.
  [[nodiscard]] TONKS_HOST_DEVICE double field_square(const Index3& node) const {
    double square = 0;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < grid.dimensions && has_edge(node, axis, 1))
        square += edge_coefficient(node, axis) * slope(node, axis) * slope(node, axis);
    }
    return square;
  }

  /// The residual of Gauss's law: the flux out of the control volume of a node, minus the charge in the
  /// volume. It is 0 on a free node. On a node of a conductor, it is the surface charge.
  [[nodiscard]] TONKS_HOST_DEVICE double gauss_residual(const Index3& node) const {
    double flux = 0;
    for_axes(grid.dimensions, [&](int axis) {
      const Index3 before = beside(node, axis, -1);
      if (has_edge(node, axis, 1))
        flux += (edge_coefficient(node, axis) * slope(node, axis) + transferred_flux(node, axis)) *
                inverse_spacing[axis];
      if (has_edge(node, axis, -1))
        flux -= (edge_coefficient(before, axis) * slope(before, axis) + transferred_flux(before, axis)) *
                inverse_spacing[axis];
    });
    return flux - Metric(grid).volume_fraction(node) * source[nodes.index(node)];
  }

  /// E on a node, by the central difference (φᵢ₋₁ − φᵢ₊₁)/(2·dx). On a surface, returns the field just
  /// outside the surface.
  [[nodiscard]] TONKS_HOST_DEVICE double node_field(const Index3& node, int axis) const {
    if (materials.any() || grid.on_wall(node, axis)) return call_field_near_surface(node, axis);
    return central_field(node, axis);
  }
  [[nodiscard]] TONKS_HOST_DEVICE double central_field(const Index3& node, int axis) const {
    return 0.5 * (at(beside(node, axis, -1)) - at(beside(node, axis, 1))) * inverse_spacing[axis];
  }

 private:
  /// The weight of an edge in the field of a node. The field of a cut edge belongs to the middle of its outer
  /// part, which is θ cells long. Linear interpolation gives it the weight 1/θ (Shortley and Weller). A node
  /// inside a dielectric uses a cut edge only if it has no other edge.
  [[nodiscard]] TONKS_HOST_DEVICE double edge_weight(const Index3& node, const Index3& other) const {
    if (!materials.any()) return 1;
    const double own = materials.shapes.level_set[nodes.index(node)];
    const double next = materials.shapes.level_set[nodes.index(other)];
    return own * next > 0 ? 1 : own > 0 ? 1 - next / own : 0x1p-60;
  }

  [[nodiscard]] TONKS_OUT_OF_LINE double call_field_near_surface(Index3 node, int axis) const {
    return field_near_surface(node, axis);
  }

  /// Gauss's law for the half cell at a wall of a round grid. `inner` is εE on the edge that leaves the wall.
  [[nodiscard]] TONKS_HOST_DEVICE double field_on_round_wall(Index3 node, int axis, double inner,
                                                             double permittivity) const {
    const Metric metric(grid);
    double charge = metric.volume_fraction(node) * source[nodes.index(node)];
    const int across = 1 - axis;
    if (across < grid.dimensions) {
      const auto flux = [&](int shift) {
        const Index3 at = shift > 0 ? node : beside(node, across, -1);
        return has_edge(node, across, shift) ? metric.area_fraction(at, across) * slope(at, across) : 0;
      };
      charge += permittivity * (flux(-1) - flux(1)) * (across == 0 ? inverse_spacing[0] : inverse_spacing[1]);
    }
    const bool low = index_along(node, axis) == 0;
    const double face = metric.area_fraction(low ? node : beside(node, axis, -1), axis);
    const double wall = axis == 1 ? face : metric.jacobian(node[0]) * (grid.on_wall(node, 1) ? 0.5 : 1);
    return (face * inner + (low ? -charge : charge) / (axis == 0 ? inverse_spacing[0] : inverse_spacing[1])) /
           (wall * permittivity);
  }

  /// Extrapolates from the middle of the edge to the wall with Gauss's law for the half cell. With x normal
  /// to the wall, ∂(εEₓ)/∂x is ρ minus the tangential divergence of εE.
  [[nodiscard]] TONKS_HOST_DEVICE double field_on_wall(const Index3& node, int axis, double inner,
                                                       double permittivity) const {
    if (grid.is_round()) return field_on_round_wall(node, axis, inner, permittivity);
    double divergence = source[nodes.index(node)];
    for_axes(grid.dimensions, [&](int across) {
      if (grid.on_wall(node, across)) return;
      divergence += permittivity * (slope(beside(node, across, -1), across) - slope(node, across)) *
                    inverse_spacing[across];
    });
    return (inner + (index_along(node, axis) == 0 ? -0.5 : 0.5) * divergence / inverse_spacing[axis]) /
           permittivity;
  }

 public:
  /// `node_field` on a wall, or in a box with objects.
  [[nodiscard]] TONKS_HOST_DEVICE double field_near_surface(const Index3& node, int axis) const {
    const double permittivity = materials.permittivity_at(nodes.index(node));
    const bool wall = grid.on_wall(node, axis);
    if (wall && wall_at(node, axis) == Material::symmetry) return 0;
    double sum = 0;
    double edges = 0;
    TONKS_UNROLL_ON_GPU
    for (int shift = -1; shift <= 1; shift += 2) {
      const Index3 other = beside(node, axis, shift);
      const double value = edge_field(shift > 0 ? node : other, axis);
      const double weight = edge_weight(node, other);
      if (!has_edge(node, axis, shift) || permittivity + materials.permittivity_at(nodes.index(other)) == 0)
        continue;
      sum += weight * value;
      edges += weight;
    }
    if (permittivity == 0) return edges > 0 ? sum / edges : 0;
    if (!wall || on_conductor(node, axis)) return sum / edges / permittivity;
    const double own = field_on_wall(node, axis, sum / edges, permittivity);
    return screened_part == 0 ? own : own + screened_part * (sum / edges / permittivity - own);
  }
};

}  // namespace tonks
