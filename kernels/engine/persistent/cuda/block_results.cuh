#pragma once

#include "kernels/engine/persistent/cuda/block_memory.cuh"

namespace tonks::cuda {

/// The end of a launch: a block tallies its absorptions, and returns its particles and counts to global
/// memory.
class BlockResults : public BlockMemory {
 protected:
  __device__ BlockResults(const PersistentArguments& arguments, char* shared)
      : BlockMemory(arguments, shared) {}

  /// Not inlined, so that the code of a step stays compact.
  __device__ __noinline__ static void finish_push(const BoundaryPush& boundary_push, int i) {
    boundary_push.finish_push<false>(i);
  }

  __device__ void tally_absorptions(int s) const {
    const SpeciesState& species = task_.all[s].species;
    for (int i = threadIdx.x; i < count(s); i += blockDim.x) {
      const Absorption one = absorption(s, i);
      if (one.step == 0) continue;
      BoundaryPush boundary_push = states_[s].boundary_push;
      boundary_push.step = task_.first + one.step - 1;
      if (task_.history.records != nullptr)
        boundary_push.surface_tallies = record_of(s, one.step - 1).tallies.data();
      boundary_push.pushes = species.boundary_push.pushes + (boundary_push.step + 1) / species.subcycle -
                             task_.first / species.subcycle;
      boundary_push.dynamics.field = absorption(s, i).field.data() - (one.vx > 0 ? task_.cells - 1 : 0);
      boundary_push.particles.velocity(0).set(i, one.vx);
      finish_push(boundary_push, i);
    }
  }

  __device__ void report(int s) const {
    const BlockSpecies& state = states_[s];
    const SpeciesState& species = task_.all[s].species;
    PersistentResult::OfSpecies& result = task_.result->species[s];
    atomic_add(task_.result->overflows, state.count > static_cast<u64>(species.room));
    atomic_add(result.born, count(s) - state.loaded);
    atomic_add(result.lost, state.lost);
    atomic_add(result.entered, state.entered);
    for (int side = 0; side < 2; ++side)
      species.boundary_push.surface_tallies[side].add(state.surface_tallies[side]);
  }

  __device__ void store(i64 step) const {
    for (int s = 0; s < task_.species_count; ++s) tally_absorptions(s);
    __syncthreads();
    if (threadIdx.x < task_.species_count) report(threadIdx.x);
    if (threadIdx.x == 0 && blockIdx.x == 0) task_.result->end = step;
    for (int s = 0; s < task_.species_count; ++s) {
      const auto& [species, dynamics, places] = task_.all[s];
      const ParticleView own = particles(s);
      for (int i = threadIdx.x; i < count(s); i += blockDim.x) {
        if (own.alive(i))
          all_particles(s).copy_from(static_cast<i64>(atomic_add(task_.result->species[s].kept, 1)), own, i);
      }
      for (int j = threadIdx.x; blockIdx.x == 0 && j < nodes_; j += blockDim.x) {
        dynamics.charge[j] = at<u64>(places.total)[j];
        if (species.mean == nullptr) continue;
        static_cast<float*>(species.sum)[j] = at<float>(places.sum)[j];
        static_cast<float*>(species.mean)[j] = at<float>(places.mean)[j];
      }
    }
  }
};

}  // namespace tonks::cuda
