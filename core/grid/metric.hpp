// The volumes, areas and lengths of the finite-volume grid. No other file computes them.
#pragma once

#include "core/base/constants.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

/// Each node has a control volume, which extends halfway to the neighbouring nodes and ends at a wall. Each
/// edge crosses one face of the control volumes. Kernels work with fractions of a reference cell.
///
/// On a round grid, the reference cell lies at the outer radius R. Volumes and areas have the Jacobian
/// J(r) = r/R on a cylindrical grid, and (r/R)² on a spherical grid. Node j has the volume that its shape
/// function Sⱼ weighs (Verboncoeur, J. Comput. Phys. 174, 421):
///   Vⱼ = ∫Sⱼ(r)·J(r) dr.
/// So a uniform plasma has a uniform density. On a grid with the axis, the radial faces have the areas with
/// which the field of a uniform charge is exact. They differ from J by a term of second order in the cell
/// size.
class Metric {
 public:
  TONKS_HOST_DEVICE explicit Metric(const Grid& grid) : grid_(grid) {}

  /// The volume of the reference cell, in m³.
  [[nodiscard]] double cell_volume() const {
    return edge_length(0) * edge_length(1) * edge_length(2) * outer_measure();
  }
  /// The volume that the box would have with J = 1 everywhere, in m³.
  [[nodiscard]] double reference_volume() const {
    return grid_.size[0] * grid_.size[1] * grid_.size[2] * outer_measure();
  }
  /// In m³.
  [[nodiscard]] double box_volume() const { return reference_volume() * mean_jacobian(); }

  /// In m.
  [[nodiscard]] double edge_length(int axis) const { return grid_.spacing(axis); }
  /// The area in m² that the face of the edge from `node` along `axis` would have with J = 1.
  [[nodiscard]] double reference_area(const Index3& node, int axis) const {
    return 0.125 * (8 >> walls_at(node, axis)) * cell_volume() / edge_length(axis);
  }

  /// The control volume of a node divided by `cell_volume`. Each wall that the node lies on gives a factor ½.
  [[nodiscard]] TONKS_HOST_DEVICE double volume_fraction(const Index3& node) const {
    const double flat = 0.125 * (8 >> walls_at(node, -1));
    return grid_.is_round() ? flat * node_jacobian(node[0]) : flat;
  }
  /// 1 / `volume_fraction`. A Cartesian grid needs no division.
  [[nodiscard]] TONKS_HOST_DEVICE double inverse_volume_fraction(const Index3& node) const {
    const double flat = 1 << walls_at(node, -1);
    return grid_.is_round() ? flat / node_jacobian(node[0]) : flat;
  }
  /// The area of the face that the edge from `node` along `axis` crosses, divided by the area of the
  /// reference cell's face.
  [[nodiscard]] TONKS_HOST_DEVICE double area_fraction(const Index3& node, int axis) const {
    const double flat = 0.125 * (8 >> walls_at(node, axis));
    return grid_.is_round() ? flat * (axis == 0 ? face_jacobian(node[0]) : node_jacobian(node[0])) : flat;
  }

  /// The same for the face that a node on a wall has in this wall, which is normal to `axis`.
  [[nodiscard]] double wall_fraction(const Index3& node, int axis) const {
    return axis == 0 && grid_.is_round() ? 0.125 * (8 >> walls_at(node, 0)) * jacobian(node[0])
                                         : area_fraction(node, axis);
  }

  // The arguments of the functions below are radial positions, in cells from the lower side.

  /// J, which is 1 on a Cartesian grid.
  [[nodiscard]] TONKS_HOST_DEVICE double jacobian(double position) const {
    if (!grid_.is_round()) return 1;
    const double r = radius(position);
    return is_spherical() ? r * r : r;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double mean_jacobian(double low, double high) const {
    if (!grid_.is_round()) return 1;
    const double a = radius(low);
    const double b = radius(high);
    return is_spherical() ? (a * a + a * b + b * b) / 3 : (a + b) / 2;
  }
  [[nodiscard]] TONKS_HOST_DEVICE double mean_jacobian() const { return mean_jacobian(0, grid_.cells[0]); }
  /// The mean of J in the kth of `parts` equal parts of the radial axis.
  [[nodiscard]] TONKS_HOST_DEVICE double part_jacobian(int k, int parts) const {
    const double size = static_cast<double>(grid_.cells[0]) / parts;
    return mean_jacobian(k * size, (k + 1) * size);
  }
  /// The position between `low` and `high` below which the given fraction of their volume lies.
  [[nodiscard]] TONKS_OUT_OF_LINE double by_volume(double low, double high, double fraction) const {
    const double a = radius(low);
    const double b = radius(high);
    const double r = is_spherical() ? std::cbrt((1 - fraction) * a * a * a + fraction * b * b * b)
                                    : std::sqrt((1 - fraction) * a * a + fraction * b * b);
    return low + (high - low) * std::min(std::max((r - a) / (b - a), 0.0), 1.0);
  }

  /// The mean of J with the shape function of a node. The part of the shape that lies behind a wall is
  /// mirrored.
  [[nodiscard]] TONKS_HOST_DEVICE double node_jacobian(int node) const {
    const double h = step();
    const double r = radius(node);
    const double inner = overhang(node);
    const double outer = overhang(grid_.cells[0] - node);
    if (!is_spherical()) return r + 2 * h * (inner - outer);
    return r * r + (grid_.shape + 1) * (h * h / 12) + 4 * h * ((r - node * h) * inner - outer);
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE bool is_spherical() const { return grid_.geometry == Geometry::spherical; }
  /// The size of a cell, and the radius of a position, both divided by R.
  [[nodiscard]] TONKS_HOST_DEVICE double step() const {
    return grid_.size[0] / (grid_.cells[0] * (grid_.lower[0] + grid_.size[0]));
  }
  [[nodiscard]] TONKS_HOST_DEVICE double radius(double position) const {
    return (grid_.has_axis() ? position : position + grid_.lower[0] / grid_.spacing(0)) * step();
  }

  /// 2πR, 4πR², or 1 on a Cartesian grid.
  [[nodiscard]] double outer_measure() const {
    const double outer = grid_.lower[0] + grid_.size[0];
    return !grid_.is_round() ? 1 : is_spherical() ? 4 * kPi * outer * outer : 2 * kPi * outer;
  }

  /// ∫S(x)·d dx over the part of a node's shape that lies behind a wall, where d is the depth behind the wall
  /// in cells. The node is `distance` cells from the wall.
  [[nodiscard]] TONKS_HOST_DEVICE double overhang(int distance) const {
    const int order = grid_.shape;
    if (distance == 0) return order == 1 ? 1.0 / 6 : order == 2 ? 13.0 / 64 : 7.0 / 30;
    return distance > 1 || order == 1 ? 0 : order == 2 ? 1.0 / 384 : 1.0 / 120;
  }

  /// For the face between a node and the next node.
  [[nodiscard]] TONKS_HOST_DEVICE double face_jacobian(int node) const {
    if (!grid_.has_axis()) return jacobian(node + 0.5);
    const double h = step();
    const double middle = node + 0.5;
    if (is_spherical()) return h * h * (middle * middle + 0.25 * grid_.shape);
    return h * (node == 0 ? 4 * overhang(0) : middle + grid_.shape / (12 * middle));
  }

  /// The number of walls that a node lies on. Walls normal to the axis `ignored` do not count.
  [[nodiscard]] TONKS_HOST_DEVICE int walls_at(const Index3& node, int ignored) const {
    int walls = 0;
    TONKS_UNROLL
    for (int axis = 0; axis < 3; ++axis) walls += axis != ignored && grid_.on_wall(node, axis) ? 1 : 0;
    return walls;
  }

  const Grid& grid_;
};

}  // namespace tonks
