// The layout of the shared memory of one block of the persistent kernel.
#pragma once

#include "kernels/engine/persistent/kernel.hpp"
#include "kernels/fields/poisson/cuda/solve_1d.cuh"

namespace tonks::cuda {

using Variant1d = Variant<float, 1, 1>;

/// The offsets of the arrays of a species, in bytes from the start of the shared memory.
struct SpeciesOffsets {
  int own;    ///< the fixed-point charge of the particles of this block
  int total;  ///< the fixed-point charge of all blocks
  int seen;   ///< the two halves of the ReductionBuffer, as this block last read them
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
    TypedDynamics<Variant1d> dynamics;
    SpeciesOffsets places;
  };

  std::array<OfSpecies, kMaxPersistentSpecies> all;
  int species_count;
  int cells;
  std::array<Material, 2> walls;
  double background;
  i64 first;
  i64 end;
  const double* potentials;
  u64* reduction;
  Frames frames;
  IonizationFrames ionizations;
  HistoryFrames history;
  PersistentResult* result;
  int source;
  int potential;
  int field;
};

/// The state of a species in one block. These structs are at the start of the shared memory.
struct BlockSpecies {
  BoundaryPush boundary_push;  ///< with the particles, the field and the surface tallies of this block
  std::array<BirthSlots, kMaxPersistentSpecies> product_buffers;
  std::array<SurfaceTally, 2> surface_tallies;
  u64 count;  ///< includes the dead slots and the new particles
  i64 entered;
  int loaded;
  int settled;  ///< the count before the collisions of this step create particles
  int lost;
  int phase;  ///< the index of the step within the sub-cycle
  bool due;
  std::array<bool, 2> absorbs;  ///< whether each wall only absorbs the particles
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
  /// The columns are x, vx, vy, vz, and then the optional attributes.
  static constexpr int kIdColumn = [] {
    constexpr ParticleLayout kLayout{.ids = true};
    int before = 0;
    for (const AttributeInfo& info : attribute_table())
      before += info.attribute < Attribute::id && kLayout.has(info) ? 1 : 0;
    return before;
  }();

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

  /// The particles of this block. Most of this view is known at compile time, which makes the code that uses
  /// it faster.
  [[nodiscard]] __device__ ParticleView particles(int s) const {
    ParticleLayout layout = task_.all[s].species.layout;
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

  [[nodiscard]] __device__ bool is_conductor(int side) const {
    return task_.walls[side] == Material::conductor;
  }
  [[nodiscard]] __device__ Absorption& absorption(int s, int i) const {
    return task_.all[s].species.absorptions[blockIdx.x * task_.all[s].species.room + i];
  }

  [[nodiscard]] __device__ Grid grid() const {
    return {1, {task_.cells, 1, 1}, {1, 1, 1}, {}, {true, false, false}};
  }

  [[nodiscard]] __device__ StepRecord& record_of(int s, int frame) const {
    return task_.history.records[frame * task_.species_count + s];
  }

  /// The force on a particle of this block.
  [[nodiscard]] __device__ Forces<Variant1d> forces_on(int s, Push push,
                                                       const Variant1d::Position& position) const {
    const TypedDynamics<Variant1d>& dynamics = task_.all[s].dynamics;
    const CellPosition<Variant1d> place = dynamics.place(position);
    const auto read = [field = gather_field_of(s)](int node) { return Variant1d::Field{{field[node]}}; };
    return dynamics.forces(push, position,
                           gather_field<Variant1d>(
                               false, place, [](int, int j) { return j; }, read, place.cell[0]));
  }

  /// The array for the ionisations of the push from `step`, or null. `last` is true for the last push.
  [[nodiscard]] __device__ u64* ionizations_of(i64 step, bool last) const {
    const auto& [counts, stride] = task_.ionizations;
    return last || stride > 0 ? counts + (step + 1 - task_.first) * stride : nullptr;
  }

  const PersistentArguments& task_;
  char* const shared_;
  BlockSpecies* const states_;
  const int nodes_;
};

}  // namespace tonks::cuda
