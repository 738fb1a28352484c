// Particles are grouped by tile. The thread or block that pushes a group keeps a window of the grid in fast
// memory. The window is the tile and a halo. An out-of-tile particle is a particle outside the window. It
// takes a slower path, which gives the same result.
#pragma once

#include <bit>

#include "core/physics/shape.hpp"
#include "kernels/backend/tuning.hpp"
#include "kernels/particles/variant.hpp"

namespace tonks {

/// A contiguous range of particles. Most of them are in the tile `tile`.
struct WorkItem {
  u32 tile;
  u32 begin;
  u32 end;
};

/// The work of one pass of a mover: the work items of the last sort, and then the unsorted tail in equal
/// parts.
struct WorkList {
  const WorkItem* items;
  i64 sorted_items;  ///< an upper bound; the unused items are empty
  i64 tail_begin;
  i64 tail_end;
  i64 tail_chunk;
  const u32* used_items;  ///< the true number of sorted items, in device memory
  /// If these are not null, they limit all items. They point to device memory; see SlotCounter.
  const u64* begin = nullptr;
  const u64* end = nullptr;

  [[nodiscard]] i64 count() const { return sorted_items + divide_up(tail_end - tail_begin, tail_chunk); }

  TONKS_HOST_DEVICE WorkItem operator[](i64 i) const {
    const i64 first = tail_begin + (i - sorted_items) * tail_chunk;
    WorkItem item = i < sorted_items ? items[i]
                                     : WorkItem{0, static_cast<u32>(first),
                                                static_cast<u32>(std::min(first + tail_chunk, tail_end))};
    if (begin != nullptr) item.begin = static_cast<u32>(std::max<u64>(item.begin, *begin));
    if (end != nullptr && i >= sorted_items) item.end = static_cast<u32>(std::min<u64>(item.end, *end));
    return item;
  }
};

struct Tiling {
  Index3 cells{1, 1, 1};
  Index3 period;  ///< the size of Grid::mesh
  Extent tiles;
  Index3 shift{31, 31, 31};  ///< tile = cell >> shift
  Index3 halo{};
  Index3 span{1, 1, 1};  ///< the size of a window in cells
  Extent window;         ///< the size of a window in nodes
  std::array<u32, 3> window_reciprocal{};

  Tiling(const Grid& grid, const KernelVariant& variant, const TileShape& shape)
      : cells(grid.cells), period(grid.mesh(variant.shape).points) {
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      span[axis] = std::min(period[axis], shape.cells + 2 * shape.halo);
      if (span[axis] < period[axis]) {
        tiles.points[axis] = static_cast<int>(divide_up(cells[axis], shape.cells));
        shift[axis] = std::countr_zero(static_cast<u32>(shape.cells));
        halo[axis] = shape.halo;
      }
      window.points[axis] = span[axis] + variant.shape;
      window_reciprocal[axis] = ~u32{0} / window.points[axis] + 1;
    }
  }
};

template <class V>
class Window {
 public:
  TONKS_HOST_DEVICE Window(const Tiling& tiling, u32 tile) : tiling_(tiling) {
    const Index3 at = tiling.tiles.point(static_cast<int>(tile));
    TONKS_UNROLL
    for (int axis = 0; axis < V::kDimensions; ++axis) {
      origin_[axis] = wrap((at[axis] << tiling.shift[axis]) - tiling.halo[axis], tiling.period[axis]);
    }
  }

  /// The window index of the first node of a particle, or −1 for an out-of-tile particle.
  [[nodiscard]] TONKS_HOST_DEVICE int find(const CellPosition<V>& place) const {
    int node = 0;
    int outside = 0;
    TONKS_UNROLL
    for (int axis = V::kDimensions - 1; axis >= 0; --axis) {
      const auto ahead = static_cast<u32>(place.cell[axis] - origin_[axis]);
      const auto local = static_cast<int>(std::min(ahead, ahead + tiling_.period[axis]));
      outside |= tiling_.span[axis] - 1 - local;
      node = static_cast<int>(static_cast<u32>(node) * tiling_.window.points[axis] + local);
    }
    return node | outside >> 31;
  }

  /// The offset of the window index for j nodes along an axis.
  TONKS_HOST_DEVICE int operator()(int axis, int j) const {
    return j * (axis > 0 ? tiling_.window.points[0] : 1) * (axis > 1 ? tiling_.window.points[1] : 1);
  }

  /// Converts the window index of a node to its index in the whole grid.
  [[nodiscard]] TONKS_HOST_DEVICE int grid_node(int index) const {
    auto rest = static_cast<u32>(index);
    Index3 node{};
    TONKS_UNROLL
    for (int axis = 0; axis < V::kDimensions; ++axis) {
      // Divides by multiplying with the reciprocal. The result is exact, because windows are small.
      const u32 row = axis + 1 < V::kDimensions ? multiply_high(rest, tiling_.window_reciprocal[axis]) : 0;
      const auto local = static_cast<int>(rest - row * tiling_.window.points[axis]);
      node[axis] = wrap(origin_[axis] + local - V::kReach, tiling_.period[axis]);
      rest = row;
    }
    return Extent{tiling_.period}.index(node);
  }

  /// Calls `visit(index, grid_node(index))` for every node, row by row.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    const int width = tiling_.window.points[0];
    const auto nodes = static_cast<int>(tiling_.window.count());
    const int period = tiling_.period[0];
    const int x = grid_node(0) % period;
    for (int row = 0; row < nodes; row += width) {
      int node = grid_node(row);
      for (int i = 0, seam = period - x; i < width; seam += period, node -= period) {
        for (const int end = std::min(seam, width); i < end; ++i) visit(row + i, node + i);
      }
    }
  }

 private:
  Tiling tiling_;
  Vec<int, V::kDimensions> origin_;
};

}  // namespace tonks
