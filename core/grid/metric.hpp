// The volumes, areas and lengths of the finite-volume grid. No other file computes them.
#pragma once

#include "core/grid/grid.hpp"

namespace tonks {

/// Each node has a control volume, which extends halfway to the neighbouring nodes and ends at a wall. Each
/// edge crosses one face of the control volumes. Kernels work with fractions of a reference cell.
class Metric {
 public:
  TONKS_HOST_DEVICE explicit Metric(const Grid& grid) : grid_(grid) {}

  /// The volume of the reference cell, in m³.
  [[nodiscard]] double cell_volume() const { return edge_length(0) * edge_length(1) * edge_length(2); }
  /// In m³.
  [[nodiscard]] double box_volume() const { return grid_.size[0] * grid_.size[1] * grid_.size[2]; }
  /// The volume of the box divided by the area of a wall normal to `axis`, in m.
  [[nodiscard]] double volume_per_wall_area(int axis) const { return grid_.size[axis]; }

  /// In m.
  [[nodiscard]] double edge_length(int axis) const { return grid_.spacing(axis); }
  /// The area of the face that the edge from `node` along `axis` crosses, in m².
  [[nodiscard]] double face_area(const Index3& node, int axis) const {
    return area_fraction(node, axis) * cell_volume() / edge_length(axis);
  }

  /// The control volume of a node divided by `cell_volume`. Each wall that the node lies on gives a factor ½.
  [[nodiscard]] TONKS_HOST_DEVICE double volume_fraction(const Index3& node) const {
    return 0.125 * (8 >> walls_at(node, -1));
  }
  /// 1 / `volume_fraction`, without a division.
  [[nodiscard]] TONKS_HOST_DEVICE double inverse_volume_fraction(const Index3& node) const {
    return 1 << walls_at(node, -1);
  }
  /// `face_area` divided by the area of the reference cell's face.
  [[nodiscard]] TONKS_HOST_DEVICE double area_fraction(const Index3& node, int axis) const {
    return 0.125 * (8 >> walls_at(node, axis));
  }

 private:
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
