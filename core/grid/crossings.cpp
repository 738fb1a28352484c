#include "core/grid/crossings.hpp"

#include <algorithm>
#include <span>

#include "core/grid/metric.hpp"

namespace tonks {
namespace {

/// The surface on an edge between a node inside an object and a node outside all objects.
struct Crossing {
  Index3 outside;
  int axis;
  double gap;  ///< the signed distance from `outside` along `axis`, in cells
  int owner;   ///< 1 + the index of the object that a particle meets there
  Vec3<double> normal;
  double area;  ///< the part of the surface that belongs to this edge; see `facets_of`
};

/// The crossings on the edges of a node that is inside an object.
std::vector<Crossing> crossings_at(const Shapes& shapes, const EmbeddedBoundary& boundary,
                                   const Index3& node) {
  const Grid& grid = shapes.grid;
  std::vector<Crossing> crossings;
  for (int way = 0; way < 2 * grid.dimensions; ++way) {
    const int axis = way / 2;
    const int sign = way % 2 * 2 - 1;
    const auto other = shifted(grid, node, axis, sign);
    if (!other || boundary.owner[grid.nodes().index(*other)] != 0) continue;
    const auto at = [&](double distance) { return along(point_of(*other), axis, -sign * distance); };
    const double distance = bisect(0, 1, [&](double s) { return shapes.owner(at(s)) == 0; });
    const int met = shapes.owner(at(std::min(distance + 1e-7, 1.0)));
    const Vec3<double> normal = boundary.view(grid).normal(at(std::clamp(distance, 1e-6, 1 - 1e-6)));
    crossings.push_back({*other, axis, -sign * distance,
                         met != 0 ? met : boundary.owner[grid.nodes().index(node)], normal,
                         Metric(grid).reference_area(*other, axis) * std::max(std::abs(normal[axis]), 1e-6)});
  }
  return crossings;
}

/// The charge of a node belongs to its crossings, in proportion to their areas. A charge on the surface acts
/// on the grid like two charges on the ends of its edge. The outer end gets the fraction R_in/(R_in + R_out),
/// where R = ∫ds/ε is taken over the part of the edge on each side. This is exact for a flat surface.
void set_charge_transfer(const Shapes& shapes, const Index3& node, std::span<const Crossing> crossings,
                         EmbeddedBoundary& boundary) {
  double area = 0;
  for (const Crossing& crossing : crossings) area += crossing.area;
  for (const Crossing& crossing : crossings) {
    if (shapes.conducts(crossing.owner)) continue;
    const bool lower = crossing.gap < 0;
    const int edge = shapes.grid.nodes().index(lower ? node : crossing.outside);
    const double outer =
        std::max(1 - std::abs(crossing.gap) * boundary.flux_density_factor[crossing.axis][edge], 0.0);
    boundary.charge_transfer[crossing.axis][edge] =
        static_cast<float>((lower ? 1 : -1) * outer * crossing.area / area);
  }
}

/// The size of a cell along each axis, in units of the smallest size.
Vec3<double> relative_spacing(const Grid& grid) {
  return make_vec<3>(
      [&](int axis) { return axis < grid.dimensions ? grid.spacing(axis) / grid.smallest_spacing() : 1; });
}

/// Whether a point is in the box, and the nodes that give its field are outside all objects.
bool is_clear(const Grid& grid, const EmbeddedBoundary& boundary, const Point& point) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.bounded[axis] && (point[axis] < 0 || point[axis] > grid.cells[axis])) return false;
  }
  const Corners corners(grid, point);
  for (int k = 0; k < corners.count(); ++k) {
    if (corners.weight(k) > 0 && boundary.owner[grid.nodes().index(corners.node(k))] != 0) return false;
  }
  return true;
}

/// Describes the node that is `shift` nodes from the outer node of a crossing. Returns nothing if the node is
/// not in the layer above or below this crossing. The layer is at least `cells` thick.
std::optional<LayerNode> layer_node(const Grid& grid, const EmbeddedBoundary& boundary,
                                    const Crossing& crossing, const Index3& node, const Index3& shift,
                                    double cells) {
  const Vec3<double> spacing = relative_spacing(grid);
  // On a wall, the layer follows the wall.
  Vec3<double> normal =
      make_vec<3>([&](int axis) { return grid.on_wall(node, axis) ? 0 : crossing.normal[axis]; });
  if (dot(normal, normal) < 0.5) return std::nullopt;
  normal = (1 / std::sqrt(dot(normal, normal))) * normal;

  const Vec3<double> offset = spacing * along(point_of(shift), crossing.axis, -crossing.gap);
  const double height = dot(offset, normal);
  const Vec3<double> aside =
      make_vec<3>([&](int axis) { return (offset[axis] - height * normal[axis]) / spacing[axis]; });
  const Vec3<double> extent = normal * spacing;
  const double cell = std::sqrt(dot(extent, extent));
  // Above a flat surface, no cell at this height has a corner inside the object.
  const double thickness =
      std::max(cells * cell, 1.02 * (std::abs(extent[0]) + std::abs(extent[1]) + std::abs(extent[2])));
  const bool inside = boundary.owner[grid.nodes().index(node)] != 0;
  if (dot(aside, aside) > 0.9 || (inside ? height : -height) > 0.25 * cell || height > thickness + cell)
    return std::nullopt;
  const Point probe =
      make_vec<3>([&](int axis) { return node[axis] + (thickness - height) * normal[axis] / spacing[axis]; });
  return LayerNode{.node = node,
                   .anchor = crossing.outside,
                   .axis = crossing.axis,
                   .gap = crossing.gap,
                   .normal = normal,
                   .height = height,
                   .thickness = thickness,
                   .probe = probe,
                   .lever = multiply_add(thickness - height, normal, offset)};
}

/// Gives each node near a surface to its nearest crossing. A node in a narrow gap has no room for a layer.
std::vector<LayerNode> find_layer(const Grid& grid, const EmbeddedBoundary& boundary,
                                  const std::vector<Crossing>& crossings, int shape) {
  struct Nearest {
    Index3 node;
    Index3 shift;
    const Crossing* crossing;
    double square;
  };
  const Vec3<double> spacing = relative_spacing(grid);
  const Extent around{{5, grid.dimensions > 1 ? 5 : 1, grid.dimensions > 2 ? 5 : 1}};
  std::vector<Nearest> nearest;
  std::vector<int> entry(grid.nodes().count(), -1);
  for (const Crossing& crossing : crossings) {
    for (int k = 0; k < around.count(); ++k) {
      Index3 shift = around.point(k);
      std::optional<Index3> node = crossing.outside;
      for (int axis = 0; axis < grid.dimensions && node; ++axis) {
        shift[axis] -= 2;
        node = shifted(grid, *node, axis, shift[axis]);
      }
      if (!node) continue;
      const Vec3<double> offset = spacing * along(point_of(shift), crossing.axis, -crossing.gap);
      const Nearest found{*node, shift, &crossing, dot(offset, offset)};
      int& index = entry[grid.nodes().index(*node)];
      if (index < 0) {
        index = static_cast<int>(nearest.size());
        nearest.push_back(found);
      } else if (found.square < nearest[index].square) {
        nearest[index] = found;
      }
    }
  }
  std::vector<LayerNode> layer;
  for (const Nearest& one : nearest) {
    if (is_on_sheet(grid, boundary, one.node)) continue;
    // A higher-order shape needs a thicker layer. So does a concave surface.
    for (const double cells : {shape > 1 ? 1.5 : 1.0, 1.8}) {
      const std::optional<LayerNode> found =
          layer_node(grid, boundary, *one.crossing, one.node, one.shift, cells);
      if (found && !is_clear(grid, boundary, found->probe)) continue;
      if (found) layer.push_back(*found);
      break;
    }
  }
  return layer;
}

}  // namespace

bool is_on_sheet(const Grid& grid, const EmbeddedBoundary& boundary, const Index3& node) {
  const auto is_outside = [&](const std::optional<Index3>& other) {
    return other && boundary.owner[grid.nodes().index(*other)] == 0;
  };
  for (int axis = 0; axis < grid.dimensions && !is_outside(node); ++axis) {
    if (is_outside(shifted(grid, node, axis, -1)) && is_outside(shifted(grid, node, axis, 1))) return true;
  }
  return false;
}

void describe_surfaces(const Shapes& shapes, int shape, EmbeddedBoundary& boundary) {
  const Extent nodes = shapes.grid.nodes();
  boundary.skin.resize(nodes.count());
  if (std::ranges::count(shapes.surfaces, Material::dielectric, &Surface::material) > 0) {
    for (int axis = 0; axis < shapes.grid.dimensions; ++axis)
      boundary.charge_transfer[axis].resize(nodes.count());
  }
  std::vector<Crossing> all;
  for (int i = 0; i < nodes.count(); ++i) {
    if (boundary.owner[i] == 0) continue;
    const std::vector<Crossing> crossings = crossings_at(shapes, boundary, nodes.point(i));
    if (crossings.empty()) continue;
    boundary.skin[i] = std::ranges::max(crossings, {}, &Crossing::area).owner;
    set_charge_transfer(shapes, nodes.point(i), crossings, boundary);
    all.insert(all.end(), crossings.begin(), crossings.end());
  }
  boundary.layer = find_layer(shapes.grid, boundary, all, shape);
}

}  // namespace tonks
