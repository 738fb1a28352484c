// The numbers and the volumes of the cells in which particles meet.
#pragma once

#include "core/grid/metric.hpp"
#include "kernels/push/depositor.hpp"

namespace tonks {

/// Numbers the cells in columns along the last axis, which are as wide as a tile. The particles are sorted by
/// tile, so a pass in this order stays in the caches. The last columns may reach beyond the grid; these cells
/// are empty.
class CellOrder {
 public:
  /// So many consecutive cells form a group, which is never divided among the passes of several ranks.
  static constexpr int kGroup = 16;

  explicit CellOrder(const Grid& grid) {
    for (int axis = 0; axis + 1 < grid.dimensions; ++axis) {
      bits_[axis] =
          std::min<int>(grid.dimensions == 2 ? 5 : 3, std::bit_width(static_cast<u32>(grid.cells[axis] - 1)));
      columns_[axis] = static_cast<int>(divide_up(grid.cells[axis], 1 << bits_[axis]));
    }
    last_axis_ = grid.dimensions - 1;
    length_ = grid.cells[last_axis_];
  }

  [[nodiscard]] i64 count() const {
    return round_up(i64{columns_[0]} * columns_[1] * length_ << (bits_[0] + bits_[1]), kGroup);
  }

  [[nodiscard]] TONKS_HOST_DEVICE int index(const Index3& cell) const {
    const int x = last_axis_ > 0 ? cell[0] : 0;
    const int y = last_axis_ > 1 ? cell[1] : 0;
    const int layer =
        ((y >> bits_[1]) * columns_[0] + (x >> bits_[0])) * length_ + index_along(cell, last_axis_);
    return (layer << bits_[1] | (y & ((1 << bits_[1]) - 1))) << bits_[0] | (x & ((1 << bits_[0]) - 1));
  }

  [[nodiscard]] TONKS_HOST_DEVICE Index3 cell(i64 index) const {
    const auto layer = static_cast<int>(index >> (bits_[0] + bits_[1]));
    const int column = layer / length_;
    const int x = column % columns_[0] << bits_[0] | (static_cast<int>(index) & ((1 << bits_[0]) - 1));
    const int y =
        column / columns_[0] << bits_[1] | (static_cast<int>(index >> bits_[0]) & ((1 << bits_[1]) - 1));
    return {last_axis_ > 0 ? x : layer % length_, last_axis_ == 1 ? layer % length_ : y,
            last_axis_ == 2 ? layer % length_ : 0};
  }

 private:
  std::array<int, 2> bits_{};
  std::array<int, 2> columns_{1, 1};
  int last_axis_;
  int length_;
};

/// The part of a cut cell that is outside the objects. Each sample stands for a small box, which the surface
/// cuts.
TONKS_OUT_OF_LINE double open_part_of_cut_cell(const LevelSetView& shapes, Index3 corner) {
  constexpr int kSamples = 4;
  const int dimensions = shapes.grid.dimensions;
  const Extent samples{{kSamples, dimensions > 1 ? kSamples : 1, dimensions > 2 ? kSamples : 1}};
  const LevelSetView::Cell level_set(shapes, point_of(corner) + Point{{0.5, 0.5, 0.5}});
  double slope = 1e-9;
  for_axes(dimensions, [&](int axis) { slope = std::max(slope, std::abs(level_set.at(axis))); });
  double open = 0;
  double total = 0;
  for (int k = 0; k < samples.count(); ++k) {
    const Index3 at = samples.point(k);
    const auto shift = make_vec<3>([&](int axis) { return (at[axis] + 0.5) / samples.points[axis] - 0.5; });
    const double jacobian = Metric(shapes.grid).jacobian(corner[0] + 0.5 + shift[0]);
    open += jacobian * std::min(std::max(0.5 + kSamples * level_set.at(-1, shift) / slope, 0.0), 1.0);
    total += jacobian;
  }
  return std::max(open / total, 0.01);
}

/// The volume of a cell outside the objects, divided by Metric::cell_volume.
TONKS_HOST_DEVICE double open_cell_volume(const Depositor& depositor, const Index3& cell) {
  const Grid& grid = depositor.shapes.grid;
  const bool is_cut =
      depositor.cell_flags != nullptr && depositor.cell_flags[Extent{grid.cells}.index(cell)] == kCutCell;
  return Metric(grid).mean_jacobian(cell[0], cell[0] + 1) *
         (is_cut ? open_part_of_cut_cell(depositor.shapes, cell) : 1);
}

}  // namespace tonks
