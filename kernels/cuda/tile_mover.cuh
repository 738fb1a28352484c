// The mover of one block. It keeps a window of the field and of the charge in shared memory, and streams
// its particles through registers: each is read once and written once, 16 bytes to an access.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "kernels/cuda/launch.cuh"
#include "kernels/move_task.hpp"
#include "kernels/variant.hpp"

namespace tonks::cuda {

/// The same column of neighbouring particles.
template <class T, int Size>
struct alignas(Size * sizeof(T)) Pack {
  using Bits = std::conditional_t<Size * sizeof(T) == 16, uint4,
                                  std::conditional_t<Size * sizeof(T) == 8, uint2, unsigned>>;
  T value[Size];

  // What is marked as used once does not push the grid out of the cache.
  __device__ static Pack load(const T* from, bool once) {
    const auto* bits = reinterpret_cast<const Bits*>(from);
    return std::bit_cast<Pack>(once ? __ldcs(bits) : __ldcg(bits));
  }
  __device__ void store(T* to) const { __stcs(reinterpret_cast<Bits*>(to), std::bit_cast<Bits>(*this)); }
};

template <class V>
struct MoverArguments {
  MoveTask task;
  TypedDynamics<V> dynamics;
  Columns<V> particles;
};

/// The textbook's step has kernels of its own, with no branch or register for anything else.
enum class Duty { plain, plain_with_tally, plain_with_walls, any };

template <class V, Duty Kind>
class TileMover {
  static constexpr bool kPlain = Kind != Duty::any;
  static constexpr bool kTally = Kind == Duty::plain_with_tally || Kind == Duty::any;
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Field = typename V::Field;
  static constexpr int kDimensions = V::kDimensions;
  /// A wider shape has enough work in one particle to hide the wait for the next, and a tally needs the
  /// registers.
  static constexpr int kPack = V::kOrder == 1 ? (Kind == Duty::plain_with_tally ? 8 : 16) / sizeof(Real) : 1;
  /// The mark on loads slows a mover that memory holds back, and speeds up one that the grid's nodes do.
  static constexpr bool kLoadsOnce = V::kNodes > 16;
  static constexpr int kWritten = kPlain ? kDimensions : 3;  ///< components of the velocity
  static constexpr int kRead = kTally ? 3 : kWritten;

  /// Aligned, where its size allows, so that a node is one load.
  struct alignas(kDimensions == 2 ? sizeof(Field) : sizeof(Real)) Node {
    Field field;
  };

 public:
  /// Two blocks share a multiprocessor, so this also sets the registers of a thread: 64 or 128.
  static constexpr int kThreads = kPlain && sizeof(Real) == 4 ? 512 : 256;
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
    const u32 round = blockDim.x * kPack;

    const u32 count = item.end - item.begin;
    prefetch(item, 0, round);

#pragma unroll 4
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      field_[i].field = dynamics_.field[window_.grid_node(i)];
      charge_[i] = 0;
    }
    __syncthreads();
    for (u32 first = threadIdx.x * kPack; first < count; first += round) {
      prefetch(item, first - threadIdx.x * kPack + round, round);
      move_pack(i64{item.begin} + first, count - first);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      if (charge_[i] != 0) atomic_add(dynamics_.charge[window_.grid_node(i)], charge_[i]);
    }
    if (item.begin >= task_.work.tail_begin) strays_ = 0;
    report();
  }

 private:
  [[nodiscard]] __device__ bool tallies() const { return kPlain ? kTally : task_.tally != nullptr; }
  [[nodiscard]] __device__ bool has_surfaces() const {
    return kPlain ? Kind == Duty::plain_with_walls : task_.dynamics.surfaces;
  }
  [[nodiscard]] __device__ bool advances() const { return !kTally || task_.advance; }

  /// Asks the second cache for the particles of the next round, which takes no registers. A thread asks for a
  /// line.
  __device__ void prefetch(const WorkItem& item, u32 first, u32 round) const {
    const u32 own = threadIdx.x * (128 / sizeof(Real));
    if (own >= round || first + own >= item.end - item.begin) return;
    const auto ask = [&](const auto* column) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(column + item.begin + first + own));
    };
#pragma unroll
    for (int axis = 0; axis < kRead; ++axis) {
      if (axis < kDimensions) ask(particles_.positions[axis]);
      ask(particles_.velocities[axis]);
    }
  }

  __device__ void move_pack(i64 first, u32 left) {
    auto x = make_vec<kDimensions>(
        [&](int axis) { return Pack<Word, kPack>::load(particles_.positions[axis] + first, kLoadsOnce); });
    auto v = make_vec<kRead>(
        [&](int axis) { return Pack<Real, kPack>::load(particles_.velocities[axis] + first, kLoadsOnce); });
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      if (k >= left) break;
      auto position = make_vec<kDimensions>([&](int axis) { return x[axis].value[k]; });
      auto velocity = pad<3>(make_vec<kRead>([&](int axis) { return v[axis].value[k]; }));
      move_particle(first + k, position, velocity);
#pragma unroll
      for (int axis = 0; axis < kWritten; ++axis) {
        if (axis < kDimensions) x[axis].value[k] = position[axis];
        v[axis].value[k] = velocity[axis];
      }
    }
    if (!advances()) return;
#pragma unroll
    for (int axis = 0; axis < kWritten; ++axis) {
      if (axis < kDimensions) x[axis].store(particles_.positions[axis] + first);
      v[axis].store(particles_.velocities[axis] + first);
    }
  }

  __device__ void move_particle(i64 index, typename V::Position& position, Vec3<Real>& velocity) {
    if (has_surfaces() && is_hole(velocity[0])) return;
    const Push push = kPlain ? Push::plain : task_.dynamics.push;
    const Forces<V> forces = dynamics_.forces(push, position, gather(dynamics_.place(position)));
    if (tallies()) {
      const Vec3<Real> centred = dynamics_.half_step(push, velocity, forces);
      tally_.add(centred, dynamics_.square(push, centred), task_.tally_range);
      ++tally_.count;
    }
    if (!advances()) return;
    const typename V::Position from = position;
    dynamics_.advance(push, position, velocity, forces);
    if (has_surfaces() && (dynamics_.passes_wall(from, position, velocity) ||
                           (!kPlain && dynamics_.nears_object(position, velocity)))) {
      position = from;
      task_.leavers[atomic_add(*task_.leaver_count, 1)] = static_cast<u32>(index);
      return;
    }
    deposit(dynamics_.place(position));
  }

  [[nodiscard]] __device__ Field gather(const Place<V>& place) const {
    const bool staggered = !kPlain && task_.dynamics.staggered;
    const int node = window_.find(place);
    if (node < 0) return dynamics_.gather(staggered, place);
    const auto read = [this](int at) { return Node(field_[at]).field; };
    return gather_field<V>(staggered, place, window_, read, node);
  }

  __device__ void deposit(const Place<V>& place) {
    const int node = window_.find(place);
    if (node < 0) {
      ++strays_;
      return dynamics_.deposit(place);
    }
    add_shares(Weights<V>(place.fraction), node, charge_);
  }

  /// Shared memory adds 32 bits natively, so a share of 64 goes in two halves.
  __device__ void add_shares(const Weights<V>& weights, int node, u64* charge) const {
    const auto add = [&](int at, u64 share) {
      u32* halves = reinterpret_cast<u32*>(charge + at);
      const auto low = static_cast<u32>(share);
      atomicAdd(halves + 1, static_cast<u32>(share >> 32) + (atomicAdd(halves, low) > ~low));
    };
    share_out<V>(dynamics_.unit, weights, window_, add, node);
  }

  /// The rare sum that overflows carries into the grid, but only after all the additions are under
  /// way, so that none waits for the one before.
  __device__ void add_shares(const Weights<V>& weights, int node, u32* charge) const {
    std::conditional_t<(V::kNodes > 32), u64, u32> carries = 0;
    int k = 0;
    const auto add = [&](int at, Word share) {
      carries |= decltype(carries){atomicAdd(charge + at, share) > ~share} << k++;
    };
    share_out<V>(dynamics_.unit, weights, window_, add, node);
    for (; carries != 0; carries &= carries - 1) {
      const Index3 j = Extent{{V::kWidth, V::kWidth, V::kWidth}}.point(__ffsll(carries) - 1);
      const int at = node + window_(0, j[0]) + window_(1, j[1]) + window_(2, j[2]);
      atomic_add(dynamics_.charge[window_.grid_node(at)], u64{1} << 32);
    }
  }

  /// Adds the threads' counts up within the block, since many atomics on one global address would queue.
  __device__ void report() const {
    using Reduce = cub::WarpReduce<u64>;
    __shared__ typename Reduce::TempStorage storage[kThreads / 32];
    __shared__ Tally total;
    __shared__ u64 strays;
    const auto add = [&](u64& target, u64 value) {
      const u64 sum = Reduce(storage[threadIdx.x / 32]).Sum(value);
      if (threadIdx.x % 32 == 0 && sum != 0) atomic_add(target, sum);
    };
    if (threadIdx.x == 0) strays = 0;
    if (tallies() && threadIdx.x < Tally::kWords) total.word(threadIdx.x) = 0;
    __syncthreads();
    add(strays, strays_);
    if (tallies()) {
      add(total.count, tally_.count);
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
    if (tallies() && threadIdx.x < Tally::kWords)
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

template <class V, Duty Kind>
__global__ void __launch_bounds__(TileMover<V, Kind>::kThreads, 2)
    move_tiles(const __grid_constant__ MoverArguments<V> arguments) {
  extern __shared__ __align__(16) char shared[];
  const WorkItem item = arguments.task.work[blockIdx.x];
  if (item.begin < item.end) TileMover<V, Kind>(arguments, item.tile, shared).run(item);
}

template <class V>
inline constexpr std::size_t kBytesPerNode = TileMover<V, Duty::any>::kBytesPerNode;

template <class Real>
void launch_mover(CudaDevice& device, const MoveTask& task) {
  with_variant_of<Real>(task.dynamics.method, [&]<class V>(V) {
    auto kernel = move_tiles<V, Duty::any>;
    if constexpr (V::kOrder == 1) {
      if (task.dynamics.is_plain() && !task.dynamics.surfaces) {
        kernel = task.tally != nullptr ? move_tiles<V, Duty::plain_with_tally> : move_tiles<V, Duty::plain>;
      } else if (task.dynamics.is_plain() && task.dynamics.near == nullptr && task.tally == nullptr) {
        kernel = move_tiles<V, Duty::plain_with_walls>;
      }
    }
    launch_groups(device, kernel, task.work.count(), task.tiling.window.count() * kBytesPerNode<V>,
                  MoverArguments<V>{task, TypedDynamics<V>(task.dynamics), Columns<V>(task.particles)});
  });
}

// In a file of its own, so that the two precisions compile side by side.
extern template void launch_mover<double>(CudaDevice& device, const MoveTask& task);

}  // namespace tonks::cuda
