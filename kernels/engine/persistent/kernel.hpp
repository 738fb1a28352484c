// A small 1D run is bound by the time to launch a kernel. So a GPU takes many of its steps, a sprint, in one.
// Each block keeps its share of the particles in fast memory, and solves the whole field for itself.
#pragma once

#include <memory>
#include <vector>

#include "kernels/boundaries/boundary_push.hpp"
#include "kernels/collisions/mcc_kernel.hpp"

namespace tonks {

inline constexpr int kMostPersistentSpecies = 4;

/// What is needed to book a particle that a wall has absorbed. That takes long, so it waits for the sprint's
/// end.
struct alignas(16) Absorption {
  float vx;
  std::array<float, 2> field;  ///< on the nodes of the cell at that wall
  int step;                    ///< counted from 1 in the sprint; 0 if the place has no absorption
};

/// A species in a sprint.
struct SpeciesState {
  BoundaryPush boundary_push;  ///< with its particles on the whole device, and its moves so far
  MccKernel mcc;               ///< without targets if it does not collide
  int product_count;
  std::array<int, kMostPersistentSpecies> products;
  double per_count;  ///< see ChargeSource
  int subcycle;      ///< 0 if it does not move
  void* sum;         ///< see GatherFields; null without a subcycle
  void* mean;
  int room;                 ///< for particles in a block
  Absorption* absorptions;  ///< one for each place of each block
  int predrawn;             ///< the candidates of a block whose dice are rolled ahead
  int crowded;              ///< past so many, the sprint ends after one more step
};

struct PersistentResult {
  struct OfSpecies {
    u64 kept;
    u64 born;
    u64 lost;
    u64 entered;  ///< the sum over its moves of those born and not lost before
  };

  u64 end;  ///< the step that was reached
  u64 overflows;
  std::array<OfSpecies, kMostPersistentSpecies> species;
};

/// The potential, the solver's source and the species' shares of each step of a sprint, one step after
/// another.
struct Frames {
  double* potential;  ///< null if none are wanted
  double* source;
  std::array<u64*, kMostPersistentSpecies> charges;
};

struct PersistentTask {
  std::vector<SpeciesState> species;
  int blocks;
  int cells;
  std::array<Material, 2> walls;
  double background;
  i64 first;
  i64 end;
  const double* potentials;  ///< of the two walls, for each step
  u64* reduction;            ///< zeros, for the blocks to add up their charge: 2 × runners × (nodes + 1)
  Frames frames;
  PersistentResult* result;  ///< zeros
};

/// What a back end supplies for sprints.
class PersistentKernel {
 public:
  virtual ~PersistentKernel() = default;

  [[nodiscard]] virtual int most_blocks() const = 0;
  /// Whether a block has the memory.
  [[nodiscard]] virtual bool fits(const PersistentTask& task) const = 0;
  virtual void run(const PersistentTask& task) = 0;
};

namespace cuda {
std::unique_ptr<PersistentKernel> make_persistent_kernel(Device& device);
}

}  // namespace tonks
