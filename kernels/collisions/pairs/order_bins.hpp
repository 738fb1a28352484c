// Step 3 of cell_sort.hpp: each record finds its place in its bin by counting the smaller hashes.
//
// `Records` has two members:
//   u32 hash(u32 slot),
//   void place(u32* entries, u32 slot, const BinRank& rank), which stores the entry of a record.
#pragma once

#include "kernels/backend/for_each.hpp"
#include "kernels/collisions/pairs/cell_sort.hpp"

#ifdef __CUDACC__
#include "kernels/collisions/pairs/cuda/order_bins.cuh"
#endif

namespace tonks {

/// Called for each bin and each of its 2^lane_bits lanes, which share the records of the bin.
template <class Records>
struct OrderBins {
  SortedCells cells;
  Records records;
  int lane_bits;

  TONKS_HOST_DEVICE void operator()(i64 index) const {
    const u32 start = cells.starts[index >> lane_bits];
    const u32 count = cells.starts[(index >> lane_bits) + 1] - start;
#ifndef __CUDA_ARCH__
    if (count > 2 && count <= kVector && order_as_vector(start, count)) return;
#endif
    const u32 lanes = u32{1} << lane_bits;
    for (u32 k = static_cast<u32>(index) & (lanes - 1); k < count; k += lanes) {
      const u32 hash = records.hash(start + k);
      BinRank rank{start, count, 0, 0};
      for (u32 j = 0; j < count; ++j) rank.compare(records.hash(start + j), hash);
      records.place(cells.entries, start + k, rank);
    }
  }

 private:
  static constexpr u32 kVector = 32;

  /// A CPU compares one hash with all others at once. Returns false if two hashes are equal.
  [[nodiscard]] bool order_as_vector(u32 start, u32 count) const {
    std::array<int, kVector> hashes{};
    std::array<u32, kVector> smaller{};
    // AVX2 compares only signed integers.
    for (u32 k = 0; k < count; ++k) hashes[k] = static_cast<int>(records.hash(start + k) ^ 0x80000000U);
    for (u32 j = 0; j < count; ++j) {
      for (u32 k = 0; k < kVector; ++k) smaller[k] += hashes[j] < hashes[k] ? 1 : 0;
    }
    u32 sum = 0;
    for (u32 k = 0; k < count; ++k) {
      records.place(cells.entries, start + k, {start, count, smaller[k], 1});
      sum += smaller[k];
    }
    return 2 * sum == count * (count - 1);
  }
};

template <class Records>
void order_bins(Device& device, const CellSort& sort, const Records& records) {
  const SortedCells cells = sort.cells();
  const i64 bins = cells.order.count() << cells.bin_bits;
#ifdef __CUDACC__
  if (device.is_gpu() && sort.bin_size() >= 12)
    return cuda::order_bins(device, bins, OrderBins<Records>{cells, records, 5});
#endif
  const int lane_bits = device.is_gpu() ? 2 : 0;
  for_each_vectorized(device, bins << lane_bits, OrderBins<Records>{cells, records, lane_bits});
}

}  // namespace tonks
