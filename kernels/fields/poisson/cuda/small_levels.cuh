// The coarse end of a Multigrid in one block. A barrier between two sweeps takes less time than a launch.
#pragma once

#include "kernels/backend/cuda/launch.cuh"
#include "kernels/fields/poisson/multigrid_kernels.hpp"

namespace tonks::cuda {

using LevelView = Multigrid::LevelView;

inline constexpr int kLevelThreads = 768;
inline constexpr int kMaxSmallLevels = 16;  ///< each level halves the nodes at least, rounded up

/// Copies the levels into shared memory.
__device__ inline const LevelView* load_levels(const LevelView* levels, int count) {
  __shared__ LevelView own[kMaxSmallLevels];
  if (threadIdx.x < count) own[threadIdx.x] = levels[threadIdx.x];
  await_predecessor(count);
  __syncthreads();
  return own;
}

template <class Body>
__device__ void sweep(const Extent& nodes, const Body& body) {
#pragma unroll 1
  for (int i = threadIdx.x; i < nodes.count(); i += kLevelThreads) body(nodes.point(i), i);
  __syncthreads();
}

/// Multigrid::cycle for the first of these levels.
static __global__ void __launch_bounds__(kLevelThreads) cycle_small_levels(const LevelView* all, int count) {
  const LevelView* levels = load_levels(all, count);
  const auto relax = [](const LevelView& level, double weight, const double* from, double* to) {
    sweep(level.stencil.nodes, Relax{level.stencil, weight, level.source, from, to});
  };
  const LevelView* level = levels;
  for (; level + 1 < levels + count; ++level) {
    relax(*level, kOuterWeight, nullptr, level->scratch);
    relax(*level, kInnerWeight, level->scratch, level->result);
    sweep(level[1].stencil.nodes,
          Restrict{level->stencil, level->shift, level->source, level->result, level[1].source});
  }
  relax(*level, 1, nullptr, level->result);
  while (level-- != levels) {
    sweep(level->stencil.nodes,
          Prolong{level[1].stencil.nodes, level->shift, level[1].result, level->result});
    relax(*level, kInnerWeight, level->result, level->scratch);
    relax(*level, kOuterWeight, level->scratch, level->result);
  }
}

/// Multigrid::set_shunts for all of these levels but the first.
static __global__ void __launch_bounds__(kLevelThreads)
    restrict_small_shunts(const LevelView* all, int count) {
  const LevelView* levels = load_levels(all, count);
  for (const LevelView* fine = levels; fine + 1 < levels + count; ++fine)
    sweep(fine[1].stencil.nodes, RestrictShunts{fine->stencil.nodes, fine->shift, fine->source,
                                                fine[1].plain_diagonal, fine[1].source, fine[1].diagonal});
}

inline void in_one_block(Device& device, void (*kernel)(const LevelView*, int),
                         const Buffer<LevelView>& levels) {
  launch(static_cast<CudaDevice&>(device), kernel, awaiting(1, kLevelThreads), levels.data(),
         static_cast<int>(levels.size()));
}

}  // namespace tonks::cuda
