#pragma once

#include "kernels/backend/cuda/reduce.cuh"
#include "kernels/engine/persistent/cuda/block_memory.cuh"

namespace tonks::cuda {

/// A block's part of a row of the history.
class BlockRow : BlockMemory {
 public:
  /// Adds the sums over v(n) of species `s` to the StepRecord of a frame. `team` threads, in whole warps,
  /// call this function. Not inlined, so that the code of a step stays compact.
  __device__ __noinline__ static void measure(const PersistentArguments& arguments, char* shared, int s,
                                              int frame, int rank, int team) {
    BlockRow(arguments, shared).add_sums(s, frame, rank, team);
  }

 private:
  using BlockMemory::BlockMemory;

  __device__ void add_sums(int s, int frame, int rank, int team) const {
    const auto& [species, dynamics, places] = task_.all[s];
    StepRecord& record = record_of(s, frame);
    const int known = count(s);
    if (rank == 0) atomic_add(record.born, known - states_[s].loaded);
    const int lane = rank % 32;
    if (rank - lane >= known) return;

    const Push push = species.boundary_push.dynamics.push;
    PartialVelocitySums<float> own;
#pragma unroll 1
    for (int i = rank; i < known; i += team) {
      const auto velocity =
          make_vec<3>([&](int axis) { return std::bit_cast<float>(column(s, 1 + axis)[i]); });
      if (is_dead(velocity[0])) continue;
      const Vec3<float> centred = dynamics.half_step(push, velocity, forces_on(s, push, {{column(s, 0)[i]}}));
      own.add(centred, dynamics.square(push, centred), species.sum_range);
      ++own.count;
    }

    // Each lane adds one word of the warp's total.
    u64 word = 0;
#pragma unroll
    for (int sum = 0; sum < kVelocitySums; ++sum) {
#pragma unroll
      for (u64& limb : own.sums[sum].limbs) limb = warp_sum(limb);
#pragma unroll
      for (int k = 0; k < 2 * own.kLimbs; ++k)
        word = lane == sum * VelocitySums::kDigits + k ? own.sums[sum].digit(k) : word;
    }
    const u64 particles = warp_sum(static_cast<u64>(own.count));
    const bool has_fault = __any_sync(~0U, own.faults != 0);
    word = lane == VelocitySums::kWords - 2 ? particles : lane == VelocitySums::kWords - 1 ? has_fault : word;
    if (word != 0) atomic_add(record.sums.word(lane), word);
  }
};

}  // namespace tonks::cuda
