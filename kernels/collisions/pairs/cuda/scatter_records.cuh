// Writes records into their slots. The L2 cache takes a write to each cache line as one request, and these
// requests limit a plain scatter. So a block first orders its records by line in shared memory. It has the
// same particles as a block of count_bins.cuh, whose slots in a bin are consecutive.
#pragma once

#include <cub/block/block_scan.cuh>

#include "kernels/collisions/pairs/cell_sort.hpp"
#include "kernels/collisions/pairs/cuda/count_bins.cuh"

namespace tonks::cuda {

inline constexpr int kScattered = kCountingThreads * kCountedPerThread;

/// `write.record_of(i)` and `write.slot_of(i)` only read. `write.note(i, slot)` stores the rest.
template <class Write, class Record>
__global__ void __launch_bounds__(kCountingThreads, 2)
    scatter_records_of_block(const __grid_constant__ Write write, i64 count, Record* __restrict__ records) {
  constexpr int kBuckets = 2048;
  constexpr int kBucketsEach = kBuckets / kCountingThreads;
  using Scan = cub::BlockScan<u32, kCountingThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scan;
  __shared__ u32 buckets[kBuckets];
  __shared__ u32 staged_slots[kScattered];
  extern __shared__ __align__(32) std::byte staging[];
  auto* staged = reinterpret_cast<Record*>(staging);
  const auto index = [&](int k) { return i64{blockIdx.x} * kScattered + k * kCountingThreads + threadIdx.x; };
  const auto bucket_of = [](u32 slot) {
    return __umulhi(slot / (128 / sizeof(Record)) * 0x9e3779b9U, kBuckets);
  };

  for (int k = threadIdx.x; k < kBuckets; k += kCountingThreads) buckets[k] = 0;
  u32 slot[kCountedPerThread];
  Record record[kCountedPerThread];
#pragma unroll
  for (int k = 0; k < kCountedPerThread; ++k) {
    record[k] = write.record_of(min(index(k), count - 1));
    slot[k] = write.slot_of(min(index(k), count - 1));
  }
  __syncthreads();
  u32 place[kCountedPerThread];
#pragma unroll
  for (int k = 0; k < kCountedPerThread; ++k) {
    if (index(k) < count) write.note(index(k), slot[k]);
    if (index(k) >= count) slot[k] = kNoSlot;
    place[k] = slot[k] != kNoSlot ? atomicAdd(&buckets[bucket_of(slot[k])], 1) : 0;
  }
  __syncthreads();
  u32 starts[kBucketsEach];
  u32 total = 0;
#pragma unroll
  for (int k = 0; k < kBucketsEach; ++k) starts[k] = buckets[kBucketsEach * threadIdx.x + k];
  Scan(scan).ExclusiveSum(starts, starts, total);
#pragma unroll
  for (int k = 0; k < kBucketsEach; ++k) buckets[kBucketsEach * threadIdx.x + k] = starts[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kCountedPerThread; ++k) {
    if (slot[k] == kNoSlot) continue;
    const u32 at = buckets[bucket_of(slot[k])] + place[k];
    staged[at] = record[k];
    staged_slots[at] = slot[k];
  }
  __syncthreads();
  for (u32 at = threadIdx.x; at < total; at += kCountingThreads) records[staged_slots[at]] = staged[at];
}

/// Whether two blocks fit on a multiprocessor.
template <class Record>
bool can_scatter_records(Device& device) {
  return kScattered * i64{sizeof(Record) + 8} <= static_cast<CudaDevice&>(device).shared_bytes_of_two();
}

template <class Write, class Record>
void scatter_records(Device& device, i64 count, const Write& write, Record* records) {
  launch(static_cast<CudaDevice&>(device), scatter_records_of_block<Write, Record>,
         {divide_up(count, kScattered), kCountingThreads, kScattered * sizeof(Record)}, write, count,
         records);
}

}  // namespace tonks::cuda
