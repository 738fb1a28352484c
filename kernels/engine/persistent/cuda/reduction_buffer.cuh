// The words in global memory on which a sprint's blocks add up their charge, and so wait for each other.
#pragma once

#include <cuda/atomic>

#include "kernels/engine/persistent/cuda/block_memory.cuh"

namespace tonks::cuda {

/// The board has two halves, which take turns. It is never cleared: a step's sum is what its half has gained.
/// No block can add to a half again before all have read it, since it must first see their next step in the
/// other half. The word after a species' last node counts the blocks that are crowded.
class ReductionBuffer : BlockMemory {
  /// Each block adds this to every word of the board, so a word tells by itself when it is complete.
  static constexpr int kArrivalShift = 56;

 public:
  __device__ ReductionBuffer(const BlockMemory& memory, int frame) : BlockMemory(memory), half_(frame % 2) {}

  /// Adds the block's own shares of a species. The `team` of threads that call this share the work by `rank`.
  __device__ void offer(int s, int rank, int team) const {
    const u64* own = at<u64>(task_.all[s].places.own);
    for (int j = rank; j < nodes_; j += team) atomic_add(word(s, j), own[j] + (u64{1} << kArrivalShift));
    if (rank != team - 1) return;
    bool crowded = false;
    for (int any = 0; any < task_.species_count; ++any)
      crowded |= count(any) > task_.all[any].species.crowded;
    atomic_add(word(s, nodes_), crowded + (u64{1} << kArrivalShift));
  }

  /// Waits until all blocks have offered word `j` of every species, and puts the sums among the totals.
  __device__ void collect(int j) const {
    const int words = nodes_ + 1;
    std::array<u64, kMostPersistentSpecies> gained;
    for (bool complete = false; !complete;) {
      complete = true;
#pragma unroll
      for (int s = 0; s < kMostPersistentSpecies; ++s) {
        if (s < task_.species_count) gained[s] = read(word(s, j));
      }
#pragma unroll
      for (int s = 0; s < kMostPersistentSpecies; ++s) {
        if (s >= task_.species_count) continue;
        gained[s] -= at<u64>(task_.all[s].places.seen)[half_ * words + j];
        complete = complete && gained[s] >> kArrivalShift == gridDim.x;
      }
    }
#pragma unroll
    for (int s = 0; s < kMostPersistentSpecies; ++s) {
      if (s >= task_.species_count) continue;
      at<u64>(task_.all[s].places.seen)[half_ * words + j] += gained[s];
      at<u64>(task_.all[s].places.total)[j] = gained[s] & ((u64{1} << kArrivalShift) - 1);
    }
  }

 private:
  [[nodiscard]] __device__ u64& word(int s, int j) const {
    return task_.reduction[(half_ * task_.species_count + s) * (nodes_ + 1) + j];
  }
  __device__ static u64 read(u64& word) {
    return ::cuda::atomic_ref<u64, ::cuda::thread_scope_device>(word).load(::cuda::memory_order_relaxed);
  }

  const int half_;
};

}  // namespace tonks::cuda
