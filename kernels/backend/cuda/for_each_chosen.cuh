#pragma once

#include "kernels/backend/cuda/launch.cuh"

namespace tonks::cuda {

inline constexpr int kMaxTested = 16384;

/// Each block tests `span` elements and lists the elements that pass. Then it distributes the list among its
/// threads.
template <class Test, class Body>
__global__ void __launch_bounds__(kElementBlock, 2)
    each_chosen(const __grid_constant__ Test test, const __grid_constant__ Body body, i64 count, int span) {
  __shared__ std::uint16_t chosen[kMaxTested];
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  const i64 first = i64{blockIdx.x} * span;
  const auto size = static_cast<int>(std::min<i64>(span, count - first));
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
void for_each_chosen(Device& any, i64 count, const Test& test, const Body& body) {
  auto& device = static_cast<CudaDevice&>(any);
  const i64 span =
      std::clamp<i64>(round_up(count / (4 * device.properties().multiProcessorCount), kElementBlock),
                      kElementBlock, kMaxTested);
  launch_groups(device, each_chosen<Test, Body>, divide_up(count, span), 0, test, body, count,
                static_cast<int>(span));
}

}  // namespace tonks::cuda
