#pragma once

#include <bit>

#include "kernels/backend/cuda/launch.cuh"

namespace tonks::cuda {

/// The sum over the threads of a warp, in every thread. T consists of 64-bit words.
template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int reach = 16; reach > 0; reach /= 2) {
    auto words = std::bit_cast<std::array<unsigned long long, sizeof(T) / 8>>(value);
#pragma unroll
    for (auto& word : words) word = __shfl_xor_sync(~0U, word, reach);
    value = value + std::bit_cast<T>(words);
  }
  return value;
}

/// Each row has `groups` blocks, and each block writes one sum.
template <class T, class Term>
__global__ void __launch_bounds__(kElementBlock)
    sum_groups(const __grid_constant__ Term term, i64 count, int groups, T* sums) {
  await_predecessor(term);
  __shared__ T of_warp[kElementBlock / 32];
  T sum{};
#pragma unroll(sizeof(Term) <= 64 ? 4 : 1)  // only a small term is worth its copies
  for (i64 i = i64{blockIdx.x % groups} * kElementBlock + threadIdx.x; i < count; i += groups * kElementBlock)
    sum = sum + term(static_cast<int>(blockIdx.x / groups), i);
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < kElementBlock / 32; ++warp) sum = sum + of_warp[warp];
  sums[blockIdx.x] = sum;
}

template <class T>
struct PartialTerm {
  const T* partial;
  i64 groups;

  __device__ T operator()(int row, i64 i) const { return partial[row * groups + i]; }
};

template <class T, class Term>
void sum(Device& any, int rows, i64 count, i64 groups, const Term& term, T* partial, T* results) {
  auto& device = static_cast<CudaDevice&>(any);
  launch(device, sum_groups<T, Term>, awaiting(rows * groups, kElementBlock), term, count,
         static_cast<int>(groups), groups > 1 ? partial : results);
  if (groups == 1) return;
  launch(device, sum_groups<T, PartialTerm<T>>, awaiting(rows, kElementBlock), {partial, groups}, groups, 1,
         results);
}

}  // namespace tonks::cuda
