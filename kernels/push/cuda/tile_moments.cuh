// The pass of the GPU mover that takes the moments. A block sums one work item in a window in shared memory.
// If the window has no room for all sums, several blocks share the work item, and each takes some of the
// sums.
#pragma once

#include "kernels/push/cuda/tile_mover.cuh"

namespace tonks::cuda {

inline constexpr int kMomentThreads = 512;

/// Takes the sums from `first` to `end` − 1 of one work item.
template <class V>
__device__ void sum_item(const MoverArguments<V>& arguments, const WorkItem& item, int first, int end,
                         char* shared) {
  const auto& [task, dynamics, particles, share] = arguments;
  const MomentSums& moments = task.moments;
  const Window<V> window(task.tiling, item.tile);
  const auto nodes = static_cast<int>(task.tiling.window.count());
  // Native atomic additions in shared memory have 32 bits. So each sum has a plane of low halves and a plane
  // of high halves.
  u32* halves = reinterpret_cast<u32*>(shared);
  for (int i = threadIdx.x; i < 2 * nodes * (end - first); i += blockDim.x) halves[i] = 0;
  __syncthreads();

  for (i64 i = i64{item.begin} + threadIdx.x; i < item.end; i += blockDim.x) {
    const auto position = particles.position(i);
    const auto stored = particles.velocity(i);
    if (is_dead(stored[0])) continue;
    const Push push = task.dynamics.push;
    const CellPosition<V> place = dynamics.place(position);
    const Forces<V> forces = dynamics.forces(push, position, dynamics.gather(task.dynamics.staggered, place));
    const Vec3<double> v = widened(dynamics.rate(push, dynamics.half_step(push, stored, forces)));
    const Weights<V> weights(place.fraction);
    const int node = window.find(place);
    const double weight = particles.weight(i);
    u32 slow = 0;
#pragma unroll 1
    for (int k = first; k < end; ++k) {
      const double value = moments.value(k, v, weight);
      if (node < 0 || !(std::abs(value) < MomentSums::kSmallTerm)) {
        slow |= 1U << k;
        continue;
      }
#pragma unroll(V::kOrder == 1 ? V::kNodes : 1)
      for (int corner = 0; corner < V::kNodes; ++corner) {
        const i64 term = MomentSums::rounded(MomentSums::corner_weight<V>(weights, corner) * value);
        const Index3 j = Extent{{V::kWidth, V::kWidth, V::kWidth}}.point(corner);
        u32* own =
            halves + 2 * nodes * (k - first) + node + window(0, j[0]) + window(1, j[1]) + window(2, j[2]);
        const auto low = static_cast<u32>(term);
        const u32 high = static_cast<u32>(term >> 32) + (atomicAdd(own, low) > ~low);
        if (high != 0) atomicAdd(own + nodes, high);
      }
    }
    for (; slow != 0; slow &= slow - 1) moments.add_particle(place, v, weight, __ffs(slow) - 1, __ffs(slow));
  }
  __syncthreads();
  for (int i = threadIdx.x; i < nodes; i += blockDim.x) {
#pragma unroll 1
    for (int k = first; k < end; ++k) {
      const u32* own = halves + 2 * nodes * (k - first) + i;
      if (const u64 sum = u64{own[nodes]} << 32 | own[0]; sum != 0)
        moments.at(k, window.grid_node(i)).add(static_cast<i64>(sum));
    }
  }
  __syncthreads();
}

template <class V>
__global__ void __launch_bounds__(kMomentThreads, 2)
    sum_moments(const __grid_constant__ MoverArguments<V> arguments, int groups) {
  extern __shared__ __align__(16) char shared[];
  await_predecessor(arguments);
  const int count = arguments.task.moments.count;
  const int group = blockIdx.x % groups;
  arguments.partition.for_items(
      arguments.task.work, blockIdx.x / groups, MomentSums::kMostTerms, [&](const WorkItem& item) {
        sum_item(arguments, item, count * group / groups, count * (group + 1) / groups, shared);
      });
}

inline void launch_moments(CudaDevice& device, const PushTask& task) {
  const i64 bytes_per_sum = 8 * task.tiling.window.count();
  const i64 room = device.shared_bytes_of_two();
  const i64 groups = divide_up(task.moments.count, std::max<i64>(room / bytes_per_sum, 1));
  const auto bytes = static_cast<std::size_t>(divide_up(task.moments.count, groups) * bytes_per_sum);
  const WorkPartition partition(device, task.work, groups);
  with_variant(task.dynamics.variant, [&]<class V>(V) {
    launch(device, sum_moments<V>, {partition.blocks() * groups, kMomentThreads, bytes, true},
           MoverArguments<V>(task, partition), static_cast<int>(groups));
  });
}

}  // namespace tonks::cuda
