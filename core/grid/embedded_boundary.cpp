#include "core/grid/embedded_boundary.hpp"

#include <algorithm>
#include <functional>

#include "core/base/hash.hpp"
#include "core/grid/crossings.hpp"
#include "core/grid/metric.hpp"
#include "core/grid/object_shapes.hpp"

namespace tonks {
namespace {

/// The smallest distance between a free node and a conductor along an edge, in cells. A smaller distance is
/// raised to this value, which limits the coefficient of the edge.
constexpr double kShortestEdge = 1e-4;

/// Morphological dilation. Node i is marked in the result if any node from i − before to i + after, along
/// every axis, is marked in the input.
std::vector<std::uint8_t> dilate(const Grid& grid, std::vector<std::uint8_t> marks, int before, int after) {
  const Extent nodes = grid.nodes();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    std::vector<std::uint8_t> wider(marks.size());
    for (int i = 0; i < nodes.count(); ++i) {
      for (int shift = -after; marks[i] != 0 && shift <= before; ++shift) {
        if (const auto other = shifted(grid, nodes.point(i), axis, shift)) wider[nodes.index(*other)] = 1;
      }
    }
    marks = std::move(wider);
  }
  return marks;
}

/// The distance d from a node to the surface, in units of the smallest cell size. The surface is approximated
/// by the plane through its nearest crossings with the axes, at the distances dₐ: 1/d² = Σₐ 1/dₐ².
double distance_to_surface(const Shapes& shapes, const std::vector<std::uint16_t>& owner, const Index3& node,
                           double farthest) {
  const Grid& grid = shapes.grid;
  const bool inside = owner[grid.nodes().index(node)] != 0;
  double inverse_square = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    double nearest = 0;
    for (int reach = 1; reach <= 3 && nearest == 0; ++reach) {
      for (const int way : {-1, 1}) {
        const auto other = shifted(grid, node, axis, way * reach);
        if (!other || (owner[grid.nodes().index(*other)] != 0) == inside) continue;
        const double cells = bisect(reach - 1, reach, [&](double s) {
          return (shapes.owner(along(point_of(node), axis, way * s)) != 0) == inside;
        });
        nearest = nearest == 0 ? cells : std::min(nearest, cells);
      }
    }
    if (nearest > 0) inverse_square += std::pow(grid.smallest_spacing() / (nearest * grid.spacing(axis)), 2);
  }
  return inverse_square > 0 ? std::clamp(1 / std::sqrt(inverse_square), 1e-5, farthest) : farthest;
}

void set_edge_coefficients(const Shapes& shapes, const Index3& node, int axis, int own, int other,
                           EmbeddedBoundary& boundary) {
  const Grid& grid = shapes.grid;
  const Point start = point_of(node);
  const auto in_conductor = [&](double s) {
    return shapes.find(along(start, axis, s), Material::conductor) != 0;
  };
  double low = 0;
  double high = 1;
  if (shapes.conducts(own) && !shapes.conducts(other))
    low = std::min(bisect(0, 1, in_conductor), 1 - kShortestEdge);
  if (!shapes.conducts(own) && shapes.conducts(other))
    high = std::max(bisect(0, 1, std::not_fn(in_conductor)), kShortestEdge);

  // Layers along the edge are capacitors in series, which gives 1/∫ds/ε. The face is sampled by one line
  // through each half (2D) or quarter (3D). These lines are capacitors in parallel, so they are averaged.
  double sum = 0;
  int lines = 0;
  for (int corner = 0; corner < 1 << grid.dimensions; ++corner) {
    Point line = start;
    bool counts = (corner >> axis & 1) == 0;
    for (int across = 0; across < grid.dimensions; ++across) {
      if (across != axis) line[across] += (corner >> across & 1) != 0 ? 0.25 : -0.25;
      counts = counts && (!grid.bounded[across] || (line[across] >= 0 && line[across] <= grid.cells[across]));
    }
    if (!counts) continue;
    sum += 1 / shapes.resistance(line, axis, low, high);
    ++lines;
  }
  const int i = grid.nodes().index(node);
  boundary.edge_coefficient[axis][i] = static_cast<float>(sum / lines);
  boundary.flux_density_factor[axis][i] = static_cast<float>(1 / shapes.resistance(start, axis, low, high));
}

/// The fraction of the corners of an edge, a face or a cell that are inside any object. The element starts at
/// `node`, and extends along the axes whose bits are set in `axes`.
double fraction_inside(const Grid& grid, const std::vector<std::uint16_t>& owner, const Index3& node,
                       int axes) {
  const Corners corners(grid,
                        point_of(node) + make_vec<3>([&](int axis) { return 0.5 * (axes >> axis & 1); }));
  double fraction = 0;
  for (int k = 0; k < corners.count(); ++k)
    fraction += owner[grid.nodes().index(corners.node(k))] != 0 ? corners.weight(k) : 0;
  return fraction;
}

}  // namespace

std::optional<UnresolvedPart> find_unresolved_part(const Grid& grid, const std::vector<Surface>& surfaces,
                                                   const std::vector<std::uint16_t>& owner) {
  constexpr i64 kMaxCells = 1 << 20;
  for (i64 k = 0; k < std::min(grid.cell_count(), kMaxCells); ++k) {
    const Index3 node = Extent{grid.cells}.point(
        static_cast<int>(grid.cell_count() > kMaxCells ? mix(k) % grid.cell_count() : k));
    for (int axes = 1; axes < 1 << grid.dimensions && owner[grid.nodes().index(node)] == 0; ++axes) {
      const Point middle = point_of(node) + make_vec<3>([&](int axis) { return 0.5 * (axes >> axis & 1); });
      const int own = Shapes{grid, surfaces}.owner(middle);
      if (own == 0 || fraction_inside(grid, owner, node, axes) > 0) continue;
      // Ignore a small bulge on the surface of an object that the grid resolves.
      bool bulge = false;
      for (int way = 0; way < 2 * grid.dimensions; ++way) {
        const auto behind = shifted(grid, node, way / 2, way % 2 * 2 - 1);
        bulge = bulge ||
                ((axes >> way / 2 & 1) == 0 && behind && fraction_inside(grid, owner, *behind, axes) == 1);
      }
      if (!bulge) return UnresolvedPart{own - 1, middle};
    }
  }
  return std::nullopt;
}

std::vector<std::uint16_t> find_owners(const Grid& grid, const std::vector<Surface>& surfaces) {
  const Extent nodes = grid.nodes();
  std::vector<std::uint16_t> owner(nodes.count());
  for (int i = 0; i < nodes.count(); ++i) owner[i] = Shapes{grid, surfaces}.owner(point_of(nodes.point(i)));
  return owner;
}

EmbeddedBoundary make_embedded_boundary(const Grid& grid, const std::vector<Surface>& surfaces,
                                        std::vector<std::uint16_t> owner, int shape) {
  const Shapes shapes{grid, surfaces};
  const Extent nodes = grid.nodes();
  EmbeddedBoundary boundary{.owner = std::move(owner), .level_set = std::vector<float>(nodes.count())};
  const auto owner_of = [&](const Index3& node) { return boundary.owner[nodes.index(node)]; };

  std::vector<std::uint8_t> inside(nodes.count());
  std::vector<std::uint8_t> changes(nodes.count());
  for (int i = 0; i < nodes.count(); ++i) {
    inside[i] = boundary.owner[i] != 0 ? 1 : 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const auto next = shifted(grid, nodes.point(i), axis, 1);
      if (next && owner_of(*next) != boundary.owner[i]) changes[i] = 1;
    }
  }
  // Evaluate the formulas only at the nodes that are close to a surface.
  const std::vector<std::uint8_t> close = dilate(grid, std::move(changes), 2, 1);
  const double farthest = 2 * grid.largest_spacing() / grid.smallest_spacing();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    boundary.edge_coefficient[axis].resize(nodes.count());
    boundary.flux_density_factor[axis].resize(nodes.count());
  }
  for (int i = 0; i < nodes.count(); ++i) {
    const Index3 node = nodes.point(i);
    const double distance =
        close[i] != 0 ? distance_to_surface(shapes, boundary.owner, node, farthest) : farthest;
    boundary.level_set[i] = static_cast<float>(inside[i] != 0 ? -distance : distance);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      boundary.edge_coefficient[axis][i] = boundary.flux_density_factor[axis][i] =
          static_cast<float>(shapes.permittivity(boundary.owner[i]));
      const auto next = shifted(grid, node, axis, 1);
      if (next && close[i] != 0)
        set_edge_coefficients(shapes, node, axis, boundary.owner[i], owner_of(*next), boundary);
    }
  }
  const std::vector<std::uint8_t> near = dilate(grid, std::move(inside), 1, 2);
  boundary.cell_flags.resize(grid.cell_count());
  for (int i = 0; i < grid.cell_count(); ++i) {
    const Index3 cell = Extent{grid.cells}.point(i);
    boundary.cell_flags[i] = near[nodes.index(cell)];
    if (boundary.cell_flags[i] == 0) continue;
    const double fraction = fraction_inside(grid, boundary.owner, cell, (1 << grid.dimensions) - 1);
    if (fraction > 0 && fraction < 1) boundary.cell_flags[i] = kCutCell;
  }
  describe_surfaces(shapes, shape, boundary);
  return boundary;
}

std::vector<Index3> side_nodes(const Grid& grid, int side) {
  Extent face = grid.nodes();
  face.points[side / 2] = 1;
  std::vector<Index3> nodes(face.count());
  for (int k = 0; k < face.count(); ++k)
    (nodes[k] = face.point(k))[side / 2] = side % 2 * grid.cells[side / 2];
  return nodes;
}

std::vector<int> nodes_of(const Grid& grid, const std::vector<Surface>& surfaces,
                          const EmbeddedBoundary* boundary, int conductor) {
  const Extent nodes = grid.nodes();
  std::vector<int> found;
  const int side = surfaces[conductor].side;
  if (side < 0) {
    for (int i = 0; i < nodes.count(); ++i) {
      if (boundary->owner[i] == conductor + 1) found.push_back(i);
    }
    return found;
  }
  const auto plane = [&](int of) { return of % 2 * grid.cells[of / 2]; };
  for (const Index3& node : side_nodes(grid, side)) {
    const auto has_it = [&](const Surface& wall) {
      return wall.is_conductor() && node[wall.side / 2] == plane(wall.side);
    };
    const int i = nodes.index(node);
    const bool in_object = boundary != nullptr && Shapes{grid, surfaces}.conducts(boundary->owner[i]);
    if (!in_object && std::none_of(surfaces.begin(), surfaces.begin() + conductor, has_it))
      found.push_back(i);
  }
  return found;
}

Vec3<double> edge_normal(const LevelSetView& shapes, const Point& point) {
  Vec3<double> sum{};
  for (int corner = 0; corner < 1 << shapes.grid.dimensions; ++corner)
    sum = sum + shapes.normal(make_vec<3>([&](int axis) {
      return point[axis] + (axis >= shapes.grid.dimensions ? 0 : (corner >> axis & 1) != 0 ? 1e-9 : -1e-9);
    }));
  return dot(sum, sum) > 0 ? (1 / std::sqrt(dot(sum, sum))) * sum : sum;
}

std::vector<Facet> facets_of(const Grid& grid, const EmbeddedBoundary& boundary, int object) {
  const Extent nodes = grid.nodes();
  std::vector<Facet> facets;
  for (int i = 0; i < nodes.count(); ++i) {
    for (int way = 0; boundary.skin[i] == object + 1 && way < 2 * grid.dimensions; ++way) {
      const int axis = way / 2;
      const int sign = way % 2 * 2 - 1;
      const auto other = shifted(grid, nodes.point(i), axis, sign);
      if (!other || boundary.owner[nodes.index(*other)] != 0) continue;
      const double depth = -boundary.level_set[i];
      const Point middle = along(point_of(nodes.point(i)), axis,
                                 sign * depth / (depth + boundary.level_set[nodes.index(*other)]));
      // A surface of area A with the normal n crosses A·|nₐ|/face edges along the axis a. Each crossing gets
      // the area face·|nₐ|. The total is A, because Σₐ nₐ² = 1.
      const auto [low, high] = Facet{middle}.radial_range(grid);
      const Metric metric(grid);
      const double jacobian = axis == 0 ? metric.jacobian(middle[0]) : metric.mean_jacobian(low, high);
      const double face = metric.reference_area(*other, axis) * jacobian;
      facets.push_back({middle, face * std::abs(edge_normal(boundary.view(grid), middle)[axis]), jacobian, i,
                        nodes.index(*other)});
    }
  }
  return facets;
}

double open_volume(const Grid& grid, const EmbeddedBoundary* boundary) {
  if (boundary == nullptr) return Metric(grid).box_volume();
  double cells = 0;
  for (int i = 0; i < grid.nodes().count(); ++i)
    cells += Metric(grid).volume_fraction(grid.nodes().point(i)) * open_fraction(boundary->level_set[i]);
  return cells * Metric(grid).cell_volume();
}

}  // namespace tonks
