// What a block keeps in its shared memory during a sprint, and where.
#pragma once

#include "kernels/cuda/line_solve.cuh"

namespace tonks::cuda {

using LineVariant = Variant<float, 1, 1>;

/// Where a block keeps a species, in bytes from the start of its shared memory.
struct RunnerPlaces {
  int own;    ///< the shares of the block's particles
  int total;  ///< those of all blocks
  int seen;   ///< the two halves of the board, as they last were
  int sum;
  int mean;
  int columns;
  int candidates;
  int leavers;
  int rolled;
};

struct SprintArguments {
  struct OfRunner {
    Runner runner;
    TypedDynamics<LineVariant> dynamics;
    RunnerPlaces places;
  };

  std::array<OfRunner, kMostRunners> all;
  int runners;
  int cells;
  std::array<Material, 2> walls;
  double background;
  i64 first;
  i64 end;
  const double* potentials;
  u64* board;
  Frames frames;
  SprintResult* result;
  int source;
  int potential;
  int field;
};

/// What a block knows of a species. These come first in its shared memory.
struct RunnerState {
  Flight flight;  ///< with the block's particles, field and accounts
  std::array<Nursery, kMostRunners> nurseries;
  std::array<Account, 2> accounts;
  u64 count;  ///< holes and the newborn included
  i64 entered;
  int loaded;
  int settled;  ///< the count before this step's births
  int lost;
  int phase;  ///< of the step, within the subcycle
  bool due;
  std::array<bool, 2> absorbs;  ///< whether a wall does no more than that
  int candidates;
  int leavers;
};

class SprintMemory {
 public:
  __device__ SprintMemory(const SprintArguments& arguments, char* shared)
      : task_(arguments),
        shared_(shared),
        states_(reinterpret_cast<RunnerState*>(shared)),
        nodes_(arguments.cells + 1) {}

 protected:
  template <class T>
  [[nodiscard]] __device__ T* at(int place) const {
    return reinterpret_cast<T*>(shared_ + place);
  }
  [[nodiscard]] __device__ u32* column(int s, int k) const {
    return at<u32>(task_.all[s].places.columns) + k * task_.all[s].runner.room;
  }
  [[nodiscard]] __device__ int count(int s) const {
    return min(static_cast<int>(states_[s].count), task_.all[s].runner.room);
  }

  /// The block's particles. What the compiler knows of this view makes the physics quicker.
  [[nodiscard]] __device__ ParticleView particles(int s) const {
    const ParticleView& all = task_.all[s].runner.flight.particles;
    const bool ids = all.ids[0] != nullptr;
    return {{column(s, 0)},
            {column(s, 1), column(s, 2), column(s, 3)},
            all.marks != nullptr ? column(s, ids ? 6 : 4) : nullptr,
            {ids ? column(s, 4) : nullptr, ids ? column(s, 5) : nullptr},
            task_.all[s].runner.room,
            1,
            Precision::float32};
  }

  [[nodiscard]] __device__ float* felt_field(int s) const {
    return at<float>(task_.all[s].runner.mean != nullptr ? task_.all[s].places.mean : task_.field);
  }

  const SprintArguments& task_;
  char* const shared_;
  RunnerState* const states_;
  const int nodes_;
};

}  // namespace tonks::cuda
