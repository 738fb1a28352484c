// Orders each bin with one warp. A counting sort in shared memory divides the bin by the next five bits of
// the hash. A record then compares itself with only the few records of its part.
#pragma once

#include "kernels/backend/cuda/launch.cuh"
#include "kernels/collisions/pairs/cell_sort.hpp"

namespace tonks::cuda {

/// `order` is an OrderBins with 32 lanes, which takes the bins that are too large.
template <class Order>
__global__ void __launch_bounds__(kElementBlock)
    order_bins_by_warps(const __grid_constant__ Order order, i64 bins) {
  constexpr int kPerLane = 4;
  constexpr u32 kAll = ~u32{0};
  __shared__ u32 all_sizes[kElementBlock];
  __shared__ u32 all_hashes[kPerLane * kElementBlock];
  const i64 index = i64{blockIdx.x} * kElementBlock + threadIdx.x;
  if (index / 32 >= bins) return;
  const u32 start = order.cells.starts[index / 32];
  const u32 count = order.cells.starts[index / 32 + 1] - start;
  if (count > 32 * kPerLane) return order(index);
  const u32 lane = threadIdx.x % 32;
  u32* sizes = all_sizes + (threadIdx.x - lane);
  u32* hashes = all_hashes + kPerLane * (threadIdx.x - lane);
  const auto part_of = [&](u32 hash) { return hash << order.cells.bin_bits >> 27; };

  u32 hash[kPerLane];
  u32 place[kPerLane];
#pragma unroll
  for (int k = 0; k < kPerLane; ++k)
    hash[k] = 32 * k + lane < count ? order.records.hash(start + 32 * k + lane) : 0;
  sizes[lane] = 0;
  __syncwarp();
#pragma unroll
  for (int k = 0; k < kPerLane; ++k)
    place[k] = 32 * k + lane < count ? atomicAdd(&sizes[part_of(hash[k])], 1) : 0;
  __syncwarp();
  const u32 size = sizes[lane];
  u32 end = size;
#pragma unroll
  for (u32 shift = 1; shift < 32; shift *= 2) {
    const u32 lower = __shfl_up_sync(kAll, end, shift);
    end += lane >= shift ? lower : 0;
  }
  u32 range[kPerLane];  // the first place of the part, and its end
#pragma unroll
  for (int k = 0; k < kPerLane; ++k) {
    range[k] = __shfl_sync(kAll, (end - size) << 16 | end, part_of(hash[k]));
    if (32 * k + lane < count) hashes[(range[k] >> 16) + place[k]] = hash[k];
  }
  __syncwarp();
#pragma unroll
  for (int k = 0; k < kPerLane; ++k) {
    if (32 * k + lane >= count) break;
    BinRank rank{start, count, range[k] >> 16, 0};
#pragma unroll 1
    for (u32 j = range[k] >> 16; j < (range[k] & 0xffff); ++j) rank.compare(hashes[j], hash[k]);
    order.records.place(order.cells.entries, start + 32 * k + lane, rank);
  }
}

template <class Order>
void order_bins(Device& device, i64 bins, const Order& order) {
  launch(static_cast<CudaDevice&>(device), order_bins_by_warps<Order>,
         {divide_up(32 * bins, kElementBlock), kElementBlock}, order, bins);
}

}  // namespace tonks::cuda
