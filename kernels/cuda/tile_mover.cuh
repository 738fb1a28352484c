// The mover of one block. It keeps a window of the field and of the charge in shared memory, and streams
// its particles through registers: each is read once and written once, 16 bytes to an access.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "kernels/move_task.hpp"

namespace tonks::cuda {

inline constexpr int kMoverThreads = 512;

/// The same column of neighbouring particles.
template <class T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);
  T value[kSize];

  // Marked as used once, so that particles do not push the grid out of the cache.
  __device__ static Pack load(const T* from) {
    return std::bit_cast<Pack>(__ldcs(reinterpret_cast<const uint4*>(from)));
  }
  __device__ void store(T* to) const { __stcs(reinterpret_cast<uint4*>(to), std::bit_cast<uint4>(*this)); }
};

template <class V>
struct MoverArguments {
  MoveTask task;
  TypedDynamics<V> dynamics;
  Columns<V> particles;
};

template <class V, bool Measure>
class TileMover {
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Field = typename V::Field;
  static constexpr int kDimensions = V::kDimensions;
  static constexpr int kPack = Pack<Real>::kSize;
  static constexpr int kRead = Measure ? 3 : kDimensions;  ///< components of the velocity

  /// Aligned, where its size allows, so that a node is one load.
  struct alignas(kDimensions == 2 ? sizeof(Field) : sizeof(Real)) Node {
    Field field;
  };

 public:
  static constexpr std::size_t kBytesPerNode = sizeof(Node) + sizeof(Word);

  __device__ TileMover(const MoverArguments<V>& arguments, u32 tile, char* shared)
      : task_(arguments.task),
        dynamics_(arguments.dynamics),
        particles_(arguments.particles),
        window_(task_.tiling, tile),
        nodes_(static_cast<int>(task_.tiling.window.count())),
        field_(reinterpret_cast<Node*>(shared)),
        charge_(reinterpret_cast<Word*>(field_ + nodes_)) {}

  __device__ void run(const WorkItem& item) {
#pragma unroll 4
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      field_[i].field = dynamics_.field[window_.grid_node(i)];
      charge_[i] = 0;
    }
    __syncthreads();
    const u32 count = item.end - item.begin;
    for (u32 first = threadIdx.x * kPack; first < count; first += blockDim.x * kPack) {
      move_pack(i64{item.begin} + first, count - first);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      if (charge_[i] != 0) atomic_add(dynamics_.charge[window_.grid_node(i)], charge_[i]);
    }
    report();
  }

 private:
  [[nodiscard]] __device__ bool advances() const { return !Measure || task_.advance; }

  __device__ void move_pack(i64 first, u32 left) {
    auto x =
        make_vec<kDimensions>([&](int axis) { return Pack<Word>::load(particles_.positions[axis] + first); });
    auto v = make_vec<kRead>([&](int axis) { return Pack<Real>::load(particles_.velocities[axis] + first); });
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      if (k >= left) break;
      auto position = make_vec<kDimensions>([&](int axis) { return x[axis].value[k]; });
      auto velocity = pad(make_vec<kRead>([&](int axis) { return v[axis].value[k]; }));
      move_particle(position, velocity);
#pragma unroll
      for (int axis = 0; axis < kDimensions; ++axis) {
        x[axis].value[k] = position[axis];
        v[axis].value[k] = velocity[axis];
      }
    }
    if (!advances()) return;
#pragma unroll
    for (int axis = 0; axis < kDimensions; ++axis) {
      x[axis].store(particles_.positions[axis] + first);
      v[axis].store(particles_.velocities[axis] + first);
    }
  }

  __device__ void move_particle(typename V::Position& position, Vec3<Real>& velocity) {
    const Field field = gather(locate<V>(position, dynamics_.cells));
    if constexpr (Measure) tally_.add(dynamics_.half_step(velocity, field, 1), task_.tally_range);
    if (!advances()) return;
    dynamics_.advance(position, velocity, field);
    deposit(locate<V>(position, dynamics_.cells));
  }

  [[nodiscard]] __device__ Field gather(const Place<V>& place) const {
    const int node = window_.find(place);
    if (node < 0) return dynamics_.gather(place);
    const auto read = [this](int at) { return Node(field_[at]).field; };
    return interpolate<V>(Weights<V>(place.fraction), window_, read, node);
  }

  __device__ void deposit(const Place<V>& place) {
    const int node = window_.find(place);
    if (node < 0) {
      ++strays_;
      return dynamics_.deposit(place);
    }
    // Shared memory adds 32 bits natively. The rare sum that overflows carries into the grid, but only
    // after all the additions are under way, so that none waits for the one before.
    std::conditional_t<(V::kNodes > 32), u64, u32> carries = 0;
    int k = 0;
    const auto add = [&](int at, Word share) {
      carries |= decltype(carries){atomicAdd(charge_ + at, share) > ~share} << k++;
    };
    share_out<V>(dynamics_.unit, Weights<V>(place.fraction), window_, add, node);
    for (; carries != 0; carries &= carries - 1) {
      const Index3 j = Extent{{V::kWidth, V::kWidth, V::kWidth}}.point(__ffsll(carries) - 1);
      const int at = node + window_(0, j[0]) + window_(1, j[1]) + window_(2, j[2]);
      atomic_add(dynamics_.charge[window_.grid_node(at)], u64{1} << 32);
    }
  }

  /// Adds the threads' counts up within the block, since many atomics on one global address would queue.
  __device__ void report() const {
    using Reduce = cub::WarpReduce<u64>;
    __shared__ typename Reduce::TempStorage storage[kMoverThreads / 32];
    __shared__ Tally total;
    __shared__ u64 strays;
    const auto add = [&](u64& target, u64 value) {
      const u64 sum = Reduce(storage[threadIdx.x / 32]).Sum(value);
      if (threadIdx.x % 32 == 0 && sum != 0) atomic_add(target, sum);
    };
    if (threadIdx.x == 0) strays = 0;
    if (Measure && threadIdx.x < Tally::kWords) total.word(threadIdx.x) = 0;
    __syncthreads();
    add(strays, strays_);
    if constexpr (Measure) {
      add(total.faults, tally_.faults);
#pragma unroll
      for (int sum = 0; sum < kTallySums; ++sum) {
#pragma unroll
        for (int k = 0; k < 2 * PartialTally<Real>::kLimbs; ++k)
          add(total.sums[sum].digits[k], tally_.sums[sum].digit(k));
      }
    }
    __syncthreads();
    if (threadIdx.x == 0 && strays != 0) atomic_add(*task_.strays, strays);
    if (Measure && threadIdx.x < Tally::kWords)
      atomic_add(task_.tally->word(threadIdx.x), total.word(threadIdx.x));
  }

  const MoveTask& task_;
  const TypedDynamics<V>& dynamics_;
  const Columns<V>& particles_;
  const Window<V> window_;
  const int nodes_;
  Node* const field_;
  Word* const charge_;
  u32 strays_ = 0;
  PartialTally<Real> tally_;
};

template <class V, bool Measure>
__global__ void __launch_bounds__(kMoverThreads, 2)
    move_tiles(const __grid_constant__ MoverArguments<V> arguments) {
  extern __shared__ __align__(16) char shared[];
  const WorkItem item = arguments.task.work[blockIdx.x];
  if (item.begin < item.end) TileMover<V, Measure>(arguments, item.tile, shared).run(item);
}

}  // namespace tonks::cuda
