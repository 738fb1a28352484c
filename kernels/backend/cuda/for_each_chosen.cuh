#pragma once

#include "kernels/backend/cuda/launch.cuh"

namespace tonks::cuda {

inline constexpr int kMaxTested = 16384;

/// Each block tests an equal part of the elements, and lists the elements that pass. Then it distributes the
/// list among its threads.
template <class Test, class Body>
__global__ void __launch_bounds__(kElementBlock, 2)
    each_chosen(const __grid_constant__ Test test, const __grid_constant__ Body body, const u64* counted) {
  await_predecessor(body);
  const auto count = static_cast<i64>(*counted);
  const auto span = static_cast<int>(round_up(static_cast<u32>(count) / gridDim.x + 1, 32));
  __shared__ std::uint16_t chosen[kMaxTested];
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  const i64 first = i64{blockIdx.x} * span;
  const auto size = static_cast<int>(std::clamp<i64>(count - first, 0, span));
  constexpr int kAhead = 16;  // the number of loads that a thread issues at once
  for (int start = threadIdx.x; start < size; start += kAhead * blockDim.x) {
    u32 passed = 0;
#pragma unroll
    for (int k = 0; k < kAhead; ++k)
      passed |= u32{test(first + std::min<int>(start + k * blockDim.x, size - 1))} << k;
    for (; passed != 0; passed &= passed - 1) {
      const int i = start + (__ffs(passed) - 1) * blockDim.x;
      if (i < size) chosen[atomicAdd(&found, 1)] = static_cast<std::uint16_t>(i);
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < found; k += blockDim.x) body(first + chosen[k]);
}

template <class Test, class Body>
void for_each_chosen(Device& any, const u64* counted, i64 most, const Test& test, const Body& body) {
  auto& device = static_cast<CudaDevice&>(any);
  // One wave of blocks, if their lists can hold the elements.
  const i64 blocks = std::max(std::min<i64>(divide_up(most, kElementBlock), device.wave()),
                              divide_up(most, kMaxTested - 32));
  launch(device, each_chosen<Test, Body>, awaiting(blocks, kElementBlock), test, body, counted);
}

}  // namespace tonks::cuda
