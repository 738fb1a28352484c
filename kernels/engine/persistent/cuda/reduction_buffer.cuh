// The buffer in global memory in which the blocks of the persistent kernel sum their charge. The sum also
// synchronizes the blocks.
#pragma once

#include <cuda/atomic>

#include "kernels/engine/persistent/cuda/block_memory.cuh"

namespace tonks::cuda {

/// The buffer has two halves, for even and odd steps. It is not cleared during a launch: the sum of a step is
/// the increase of its half. A block adds to a half again only after the next step is complete in the other
/// half. At that time, all blocks have read the first half.
///
/// The word after the last node of a species counts the blocks that exceed SpeciesState::stop_threshold.
class ReductionBuffer : BlockMemory {
  /// Each block adds 2^kArrivalShift to every word. So the top 8 bits of a word show whether all blocks have
  /// contributed.
  static constexpr int kArrivalShift = 56;

 public:
  __device__ ReductionBuffer(const BlockMemory& memory, int frame) : BlockMemory(memory), half_(frame % 2) {}

  /// Adds this block's charge of species `s`. `team` threads call this function, and `rank` is the index of
  /// the thread among them.
  __device__ void contribute(int s, int rank, int team) const {
    const u64* own = at<u64>(task_.all[s].places.own);
    for (int j = rank; j < nodes_; j += team) atomic_add(word(s, j), own[j] + (u64{1} << kArrivalShift));
    if (rank != team - 1) return;
    bool is_crowded = false;
    for (int any = 0; any < task_.species_count; ++any)
      is_crowded |= count(any) > task_.all[any].species.stop_threshold;
    atomic_add(word(s, nodes_), is_crowded + (u64{1} << kArrivalShift));
  }

  /// Waits until all blocks have added to word `j` of every species. Stores the sums in
  /// SpeciesOffsets::total.
  __device__ void collect(int j) const {
    const int words = nodes_ + 1;
    std::array<u64, kMaxPersistentSpecies> gained;
    for (bool complete = false; !complete;) {
      complete = true;
#pragma unroll
      for (int s = 0; s < kMaxPersistentSpecies; ++s) {
        if (s < task_.species_count) gained[s] = read(word(s, j));
      }
#pragma unroll
      for (int s = 0; s < kMaxPersistentSpecies; ++s) {
        if (s >= task_.species_count) continue;
        gained[s] -= at<u64>(task_.all[s].places.seen)[half_ * words + j];
        complete = complete && gained[s] >> kArrivalShift == gridDim.x;
      }
    }
#pragma unroll
    for (int s = 0; s < kMaxPersistentSpecies; ++s) {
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
