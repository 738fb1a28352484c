// The objects of a deck, laid onto the grid.
#pragma once

#include <cstdint>
#include <vector>

#include "core/grid/level_set.hpp"
#include "core/problem/surfaces.hpp"

namespace tonks {

/// Arrays on the distinct nodes. An edge is stored with the node at its lower end.
struct EmbeddedBoundary {
  std::vector<std::uint16_t> owner;  ///< see LevelSetView
  std::vector<float> level_set;
  /// The flux through an edge's face, and the flux density along the edge, over what they are in a
  /// vacuum for the same difference of potential. An edge that a conductor cuts short carries more.
  std::array<std::vector<float>, 3> conductance;
  std::array<std::vector<float>, 3> stretch;
  std::vector<std::uint8_t>
      near;  ///< for each cell: 0, or 1 if a move of one cell can reach an object, or kCutCell

  [[nodiscard]] LevelSetView view(const Grid& grid) const { return {grid, level_set.data(), owner.data()}; }
};

/// Who owns each node. Conductors go before dielectrics, and a later dielectric before an earlier one.
std::vector<std::uint16_t> find_owners(const Grid& grid, const std::vector<Surface>& surfaces);

/// A place where part of an object slips between the nodes.
struct UnresolvedPart {
  int object;
  Point point;
};

std::optional<UnresolvedPart> find_unresolved_part(const Grid& grid, const std::vector<Surface>& surfaces,
                                                   const std::vector<std::uint16_t>& owner);

EmbeddedBoundary make_embedded_boundary(const Grid& grid, const std::vector<Surface>& surfaces,
                                        std::vector<std::uint16_t> owner);

/// The nodes whose potential a conductor sets. An object takes nodes from a wall, and a wall from a later
/// one.
std::vector<int> nodes_of(const Grid& grid, const std::vector<Surface>& surfaces,
                          const EmbeddedBoundary* boundary, int conductor);

/// A piece of an object's surface.
struct Facet {
  Point middle;
  double area;
};

std::vector<Facet> facets_of(const Grid& grid, const EmbeddedBoundary& boundary, int object);

/// The volume that the objects leave.
double open_volume(const Grid& grid, const EmbeddedBoundary* boundary);

}  // namespace tonks
