// The embedded boundary: the objects of a deck, discretised on the grid by a cut-cell method.
//
// The electric flux through the face of an edge is proportional to c·Δφ, where Δφ is the potential difference
// along the edge, and
//   c = 1 / ∫ds/ε(s).
// Here s is in cells and ε is the relative permittivity. The integral covers the part of the edge that is
// outside the conductors. So c = 1 in vacuum, and c = 1/θ if a conductor leaves only the fraction θ of an
// edge in vacuum.
#pragma once

#include <cstdint>
#include <vector>

#include "core/grid/level_set.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

/// A node in the surface layer of an object; see kernels/fields/surface_layer.hpp. Lengths are in units of
/// the smallest cell size.
struct LayerNode {
  Index3 node;
  /// The nearest point where the surface crosses an edge is `gap` cells from the node `anchor`, along `axis`.
  /// `anchor` is outside the object. `gap` is signed.
  Index3 anchor;
  int axis;
  double gap;
  Vec3<double> normal;
  double height;       ///< the distance of the node from the surface; negative inside the object
  double thickness;    ///< the distance of `probe` from the surface
  Point probe;         ///< the point on the normal through the node at which the layer ends, in cells
  Vec3<double> lever;  ///< the vector from the crossing to `probe`
};

/// Arrays on the distinct nodes. An edge is stored with the node at its lower end.
struct EmbeddedBoundary {
  std::vector<std::uint16_t> owner;  ///< see LevelSetView
  std::vector<std::uint16_t> skin;   ///< see LevelSetView
  std::vector<float> level_set;
  /// The flux through the face of an edge, relative to vacuum: the mean of c over the face.
  std::array<std::vector<float>, 3> edge_coefficient;
  /// The flux density D along the edge, relative to vacuum: c on the edge itself.
  std::array<std::vector<float>, 3> flux_density_factor;
  /// See PotentialView::transferred_flux. Empty without dielectrics.
  std::array<std::vector<float>, 3> charge_transfer;
  std::vector<LayerNode> layer;
  /// For each cell: kCutCell for a cut cell, or else 1 if a displacement of one cell can reach an object, or
  /// else 0.
  std::vector<std::uint8_t> cell_flags;

  [[nodiscard]] LevelSetView view(const Grid& grid) const {
    return {grid, level_set.data(), owner.data(), skin.data()};
  }
};

/// For each node, 1 + the index in `surfaces` of the object that contains it, or 0. Where objects overlap, a
/// conductor has priority over a dielectric, and a later dielectric has priority over an earlier dielectric.
std::vector<std::uint16_t> find_owners(const Grid& grid, const std::vector<Surface>& surfaces);

/// A point where a part of an object lies between the nodes, so that the grid does not resolve this part.
struct UnresolvedPart {
  int object;
  Point point;
};

std::optional<UnresolvedPart> find_unresolved_part(const Grid& grid, const std::vector<Surface>& surfaces,
                                                   const std::vector<std::uint16_t>& owner);

/// `shape` is the order of the particle shape.
EmbeddedBoundary make_embedded_boundary(const Grid& grid, const std::vector<Surface>& surfaces,
                                        std::vector<std::uint16_t> owner, int shape);

/// The Dirichlet nodes of a conductor. A node that a conducting object shares with a wall belongs to the
/// object. A node that two conducting walls share belongs to the earlier wall.
std::vector<int> nodes_of(const Grid& grid, const std::vector<Surface>& surfaces,
                          const EmbeddedBoundary* boundary, int conductor);

/// All nodes of a side of the box.
std::vector<Index3> side_nodes(const Grid& grid, int side);

/// A surface element of an object. Its centre is in cells, and its area is in m².
struct Facet {
  Point middle;
  double area = 0;
  double jacobian = 1;  ///< the factor of `area` that comes from the radius
  int inner = 0;        ///< the nodes at the ends of the edge that crosses it
  int outer = 0;

  /// The radial positions that the facet covers, in cells.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 2> radial_range(const Grid& grid) const {
    return {std::max(middle[0] - 0.5, 0.0), std::min(middle[0] + 0.5, 1.0 * grid.cells[0])};
  }
};

std::vector<Facet> facets_of(const Grid& grid, const EmbeddedBoundary& boundary, int object);

/// The normal at a point on an edge of the grid. Each cell around the edge has its own; this is their mean.
Vec3<double> edge_normal(const LevelSetView& shapes, const Point& point);

/// The volume of the box outside the objects, in m³.
double open_volume(const Grid& grid, const EmbeddedBoundary* boundary);

}  // namespace tonks
