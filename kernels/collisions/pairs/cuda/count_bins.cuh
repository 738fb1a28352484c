// The counting pass of CellSort. The particles of a block lie in or near one tile, so they have a few
// thousand different bins. The block counts them in a table in shared memory, in which 32 consecutive bins
// stay together. So its atomic operations on global memory are coalesced.
#pragma once

#include "kernels/backend/cuda/launch.cuh"

namespace tonks::cuda {

inline constexpr int kCountingThreads = 512;
inline constexpr int kCountedPerThread = 8;

template <class Find>
__global__ void __launch_bounds__(kCountingThreads, 3)
    count_bins_of_block(const __grid_constant__ Find find, i64 count, u32* __restrict__ places, u32* totals) {
  constexpr int kSlots = 4096;
  constexpr u32 kVacant = ~u32{0};
  constexpr int kAhead = 4;  // the number of particles that a thread loads at once
  __shared__ u32 owner[kSlots / 32];
  __shared__ u32 counter[kSlots];
  if (threadIdx.x < kSlots / 32) owner[threadIdx.x] = kVacant;
  for (int slot = threadIdx.x; slot < kSlots; slot += kCountingThreads) counter[slot] = 0;
  const i64 first = i64{blockIdx.x} * (kCountingThreads * kCountedPerThread) + threadIdx.x;
  const auto index = [&](int k) { return first + k * kCountingThreads; };

  u32 bin[kCountedPerThread];
#pragma unroll
  for (int k = 0; k < kCountedPerThread; k += kAhead) {
    typename Find::Loaded loaded[kAhead];
#pragma unroll
    for (int j = 0; j < kAhead; ++j) loaded[j] = find.load(min(index(k + j), count - 1));
#pragma unroll
    for (int j = 0; j < kAhead; ++j) bin[k + j] = find.bin_of(loaded[j], index(k + j));
  }
  __syncthreads();

  // A row of the table belongs to the first bins that ask for it. Other bins are counted in global memory.
  const auto row_of = [](u32 own) { return __umulhi((own / 32) * 0x9e3779b9U, kSlots / 32); };
  u32 place[kCountedPerThread];
#pragma unroll
  for (int k = 0; k < kCountedPerThread; ++k) {
    if (index(k) >= count) continue;
    find.bins[index(k)] = bin[k];
    const u32 row = row_of(bin[k]);
    u32 seen = *static_cast<volatile u32*>(&owner[row]);
    if (seen == kVacant) seen = atomicCAS(&owner[row], kVacant, bin[k] / 32);
    place[k] = seen == kVacant || seen == bin[k] / 32 ? atomicAdd(&counter[32 * row + bin[k] % 32], 1)
                                                      : atomicAdd(&totals[bin[k]], 1);
  }
  __syncthreads();
  u32 base[kSlots / kCountingThreads];
#pragma unroll
  for (int k = 0; k < kSlots / kCountingThreads; ++k) {
    const int slot = k * kCountingThreads + threadIdx.x;
    base[k] = counter[slot] > 0 ? atomicAdd(&totals[32 * owner[slot / 32] + slot % 32], counter[slot]) : 0;
  }
#pragma unroll
  for (int k = 0; k < kSlots / kCountingThreads; ++k) counter[k * kCountingThreads + threadIdx.x] = base[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kCountedPerThread; ++k) {
    const u32 row = row_of(bin[k]);
    if (index(k) < count)
      places[index(k)] = place[k] + (owner[row] == bin[k] / 32 ? counter[32 * row + bin[k] % 32] : 0);
  }
}

/// Stores the bin of each particle and its place within the bin, and adds the sizes of the bins to `totals`.
template <class Find>
void count_bins(Device& device, i64 count, const Find& find, u32* places, u32* totals) {
  launch(static_cast<CudaDevice&>(device), count_bins_of_block<Find>,
         {divide_up(count, kCountingThreads * kCountedPerThread), kCountingThreads}, find, count, places,
         totals);
}

}  // namespace tonks::cuda
