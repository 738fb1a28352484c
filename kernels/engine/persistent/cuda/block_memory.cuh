// What a block keeps in its shared memory during a sprint, and where.
#pragma once

#include "kernels/engine/persistent/kernel.hpp"
#include "kernels/fields/poisson/cuda/line_solve.cuh"

namespace tonks::cuda {

using LineVariant = Variant<float, 1, 1>;

/// Where a block keeps a species, in bytes from the start of its shared memory.
struct SpeciesOffsets {
  int own;    ///< the shares of the block's particles
  int total;  ///< those of all blocks
  int seen;   ///< the two halves of the board, as they last were
  int sum;
  int mean;
  int columns;
  int candidates;
  int boundary_candidates;
  int predrawn;
};

struct PersistentArguments {
  struct OfSpecies {
    SpeciesState species;
    TypedDynamics<LineVariant> dynamics;
    SpeciesOffsets places;
  };

  std::array<OfSpecies, kMostPersistentSpecies> all;
  int species_count;
  int cells;
  std::array<Material, 2> walls;
  double background;
  i64 first;
  i64 end;
  const double* potentials;
  u64* reduction;
  Frames frames;
  PersistentResult* result;
  int source;
  int potential;
  int field;
};

/// What a block knows of a species. These come first in its shared memory.
struct BlockSpecies {
  BoundaryPush boundary_push;  ///< with the block's particles, field and accounts
  std::array<ProductBuffer, kMostPersistentSpecies> product_buffers;
  std::array<SurfaceTally, 2> surface_tallies;
  u64 count;  ///< holes and the newborn included
  i64 entered;
  int loaded;
  int settled;  ///< the count before this step's births
  int lost;
  int phase;  ///< of the step, within the subcycle
  bool due;
  std::array<bool, 2> absorbs;  ///< whether a wall does no more than that
  int candidates;
  int boundary_candidates;
};

class BlockMemory {
 public:
  __device__ BlockMemory(const PersistentArguments& arguments, char* shared)
      : task_(arguments),
        shared_(shared),
        states_(reinterpret_cast<BlockSpecies*>(shared)),
        nodes_(arguments.cells + 1) {}

 protected:
  /// The columns are x, vx, vy, vz, and then those that a species may lack.
  static constexpr int kIdColumn = 4;

  template <class T>
  [[nodiscard]] __device__ T* at(int place) const {
    return reinterpret_cast<T*>(shared_ + place);
  }
  [[nodiscard]] __device__ u32* column(int s, int k) const {
    return at<u32>(task_.all[s].places.columns) + k * task_.all[s].species.room;
  }
  [[nodiscard]] __device__ int count(int s) const {
    return min(static_cast<int>(states_[s].count), task_.all[s].species.room);
  }

  /// The block's particles. The compiler knows most of this view, which makes the code that uses it faster.
  [[nodiscard]] __device__ ParticleView particles(int s) const {
    ParticleLayout layout = task_.all[s].species.boundary_push.particles.layout();
    layout.precision = Precision::float32;
    layout.dimensions = 1;
    return ParticleView::of(layout, task_.all[s].species.room, [&](int k) { return column(s, k); });
  }

  /// The particles of all blocks, in global memory.
  [[nodiscard]] __device__ ParticleView all_particles(int s) const {
    ParticleView all = task_.all[s].species.boundary_push.particles;
    all.precision = Precision::float32;
    return all;
  }

  [[nodiscard]] __device__ float* gather_field_of(int s) const {
    return at<float>(task_.all[s].species.mean != nullptr ? task_.all[s].places.mean : task_.field);
  }

  const PersistentArguments& task_;
  char* const shared_;
  BlockSpecies* const states_;
  const int nodes_;
};

}  // namespace tonks::cuda
