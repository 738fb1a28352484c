// How the blocks of a GPU share the work items of a pass.
//
// Filling and emptying a window costs as much as pushing a thousand particles, and a last wave of few blocks
// wastes most of the GPU. So a species of moderate size has small work items. Whole waves of blocks share
// them evenly, and a block merges its items of the same tile.
#pragma once

#include "kernels/backend/cuda/cuda_device.cuh"
#include "kernels/particles/tiling.hpp"

namespace tonks::cuda {

/// From this number of particles on, there are enough waves to give each work item its own block.
inline i64 many_particles(const cudaDeviceProp& properties) {
  return i64{1 << 19} * properties.multiProcessorCount;
}

struct WorkPartition {
  u32 tail_blocks;  ///< these come first, because their particles take the slow path
  u32 sorted_blocks;

  /// `groups` blocks work on each part.
  WorkPartition(const CudaDevice& device, const WorkList& work, i64 groups = 1)
      : tail_blocks(static_cast<u32>(work.count() - work.sorted_items)) {
    const i64 wave = device.wave();
    const i64 blocks = std::max<i64>(divide_up(work.tail_begin * groups, wave << 16) * wave / groups, 1);
    sorted_blocks = static_cast<u32>(work.tail_begin >= many_particles(device.properties())
                                         ? work.sorted_items
                                         : std::min(blocks, work.sorted_items));
  }

  [[nodiscard]] i64 blocks() const { return i64{tail_blocks} + sorted_blocks; }

  /// Calls `body(item)` for the merged items of a block. None has more than `most` particles, unless it is a
  /// single item.
  template <class Body>
  __device__ void for_items(const WorkList& work, u32 block, u32 most, const Body& body) const {
    auto next = static_cast<u32>(block < tail_blocks ? work.sorted_items + block : block - tail_blocks);
    u32 end = next + 1;
    if (block >= tail_blocks && sorted_blocks < work.sorted_items) {
      const u32 used = *work.used_items;
      const auto edge = [&](u32 part) {
        return used / sorted_blocks * part + used % sorted_blocks * part / sorted_blocks;
      };
      end = edge(next + 1);
      next = edge(next);
    }
#pragma unroll 1
    while (next < end) {
      WorkItem item = work[next++];
#pragma unroll 1
      while (next < end && work.items[next].tile == item.tile && work.items[next].end - item.begin <= most)
        item.end = work.items[next++].end;
      if (item.begin < item.end) body(item);
    }
  }
};

}  // namespace tonks::cuda
