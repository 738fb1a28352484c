// The persistent kernel. The speed of a small 1D run is limited by the latency of kernel launches. So a GPU
// takes many steps in one launch. Each block keeps its part of the particles in shared memory, and solves the
// whole field for itself.
#pragma once

#include <memory>
#include <vector>

#include "kernels/boundaries/boundary_push.hpp"
#include "kernels/collisions/mcc_kernel.hpp"
#include "kernels/fields/charge_density.hpp"

namespace tonks {

#ifdef TONKS_SMALL_KERNEL_ARGUMENTS  // CUDA 12.0 allows 4 kB
inline constexpr int kMaxPersistentSpecies = 3;
#else
inline constexpr int kMaxPersistentSpecies = 4;
#endif
/// The arrays of a launch have room for so many steps.
inline constexpr i64 kMaxStepsPerLaunch = 512;

/// The data that the surface tally needs for a particle that a wall has absorbed. The tally is slow, so it is
/// updated at the end of the launch.
struct alignas(16) Absorption {
  float vx;
  std::array<float, 2> field;  ///< E on the two nodes of the cell at the wall
  int step;                    ///< counted from 1 within the launch; 0 if the slot has no absorption
};

/// The state of one species during a launch.
struct SpeciesState {
  BoundaryPush boundary_push;  ///< with all particles in global memory, and the pushes before the launch
  ParticleLayout layout;
  MccKernel mcc;  ///< `gases` is null if the species does not collide
  int product_count;
  std::array<int, kMaxPersistentSpecies> products;
  VelocitySumRange sum_range;
  ChargeSource charge;  ///< a block replaces `charges` by its own copy
  int subcycle;         ///< 0 if the species is not mobile
  void* sum;            ///< see GatherFields; null without sub-cycling
  void* mean;
  int room;                 ///< the capacity of a block, in particles
  Absorption* absorptions;  ///< one for each particle slot of each block
  int predrawn;             ///< the number of candidates per block whose random numbers are drawn in advance
  int stop_threshold;       ///< if a block has more particles than this, the launch ends after one more step
};

struct PersistentResult {
  struct OfSpecies {
    u64 kept;
    u64 born;
    u64 lost;
    u64 entered;  ///< the sum, over the pushes, of the particles created minus the particles lost so far
  };

  u64 end;  ///< the step that was reached
  u64 overflows;
  std::array<OfSpecies, kMaxPersistentSpecies> species;
};

/// The potential, the source of the solver and the fixed-point charge of each species, for all steps of a
/// launch. The steps are stored one after another.
struct Frames {
  double* potential;  ///< null if no frames are needed
  double* source;
  std::array<u64*, kMaxPersistentSpecies> charges;
};

/// Where a launch counts the ionisations; see EventGrid.
struct IonizationFrames {
  u64* counts;  ///< null if no output needs them
  /// The ionisations of push k of the launch, counted from 1, go to `counts` + k·`stride`. If `stride` is 0,
  /// only the last push is counted.
  i64 stride;
};

/// What a launch notes about one species in one step, for the history.
struct StepRecord {
  VelocitySums sums;  ///< only in a step with a row
  u64 born;           ///< the same: the particles that the launch has created before this step
  std::array<SurfaceTally, 2> tallies;  ///< of the push from this step
};

/// Where a launch puts the values for the history. The arrays must be 0 at the launch. They then take the
/// place of the tallies and of the collision counters.
struct HistoryFrames {
  StepRecord* records =
      nullptr;  ///< for each step and species; null if the history needs no step of the launch
  CollisionCounts* collisions = nullptr;  ///< the events of each step, for each Collisions
  int sets = 0;                           ///< the number of Collisions
  int first_row = -1;                     ///< the first step with a row, counted from 0 within the launch
  int every = 0;
};

struct PersistentTask {
  std::vector<SpeciesState> species;
  int blocks;
  int cells;
  std::array<Material, 2> walls;
  double background;
  i64 first;
  i64 end;
  const double* potentials;  ///< the potentials of the two walls, for each step
  u64* reduction;  ///< the ReductionBuffer: 2 × species × (nodes + 1) words, which must be 0 at the launch
  Frames frames;
  IonizationFrames ionizations;
  HistoryFrames history;
  PersistentResult* result;  ///< must be 0 at the launch
};

/// The interface that a back end implements for the persistent kernel.
class PersistentKernel {
 public:
  virtual ~PersistentKernel() = default;

  [[nodiscard]] virtual int most_blocks() const = 0;
  /// Whether the task fits into the shared memory of a block.
  [[nodiscard]] virtual bool fits(const PersistentTask& task) const = 0;
  virtual void run(const PersistentTask& task) = 0;
};

namespace cuda {
std::unique_ptr<PersistentKernel> make_persistent_kernel(Device& device);
}

}  // namespace tonks
