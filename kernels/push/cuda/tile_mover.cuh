// The mover of one GPU block. The block keeps a window of the field and of the charge in shared memory. The
// particles pass through registers. Each particle is read once and written once, in accesses of up to 16
// bytes.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "kernels/backend/cuda/launch.cuh"
#include "kernels/particles/variant.hpp"
#include "kernels/push/cuda/shared_window.cuh"
#include "kernels/push/cuda/work_partition.cuh"
#include "kernels/push/mover.hpp"

namespace tonks::cuda {

/// One attribute of `Size` consecutive particles.
template <class T, int Size>
struct alignas(Size * sizeof(T)) Pack {
  using Bits = std::conditional_t<Size * sizeof(T) == 16, uint4,
                                  std::conditional_t<Size * sizeof(T) == 8, uint2, unsigned>>;
  T value[Size];

  // `once` selects a streaming load, which does not evict the grid from the cache.
  __device__ static Pack load(const T* from, bool once) {
    const auto* bits = reinterpret_cast<const Bits*>(from);
    return std::bit_cast<Pack>(once ? __ldcs(bits) : __ldcg(bits));
  }
  __device__ void store(T* to) const { __stcs(reinterpret_cast<Bits*>(to), std::bit_cast<Bits>(*this)); }
};

template <class V>
struct MoverArguments {
  PushTask task;
  TypedDynamics<V> dynamics;
  Columns<V> particles;
  WorkPartition partition;

  MoverArguments(const PushTask& own, const WorkPartition& blocks)
      : task(own), dynamics(own.dynamics), particles(own.particles), partition(blocks) {}
};

/// The most common pushes have specialised kernels, which spend no branches or registers on other features.
/// `boris` is for a step without velocity sums. `boris_in_plane` is the same for a 2D grid in which nothing
/// changes vz. Only `general` and `general_plain` know round grids and particles with their own weights.
enum class KernelMode {
  plain,
  plain_with_sums,
  plain_with_walls,
  general_plain,
  boris,
  boris_in_plane,
  any,
  general
};

template <class V>
i64 window_bytes(const Extent& window, bool general) {
  return general ? SharedWindow<V, u64>::bytes(window) : SharedWindow<V>::bytes(window);
}

template <class V, KernelMode Kind>
class TileMover {
  static constexpr bool kPlain = Kind < KernelMode::boris;
  static constexpr bool kAny = Kind >= KernelMode::any;
  static constexpr bool kGeneral = Kind == KernelMode::general || Kind == KernelMode::general_plain;
  static constexpr bool kTakesSums = Kind == KernelMode::plain_with_sums || kAny;
  /// Whether particles may be born or removed.
  static constexpr bool kIsOpen = Kind >= KernelMode::plain_with_walls;
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Field = typename V::Field;
  static constexpr int kDimensions = V::kDimensions;
  static constexpr bool kNeedsRegisters = Kind == KernelMode::plain_with_sums || Kind == KernelMode::boris ||
                                          kGeneral || (kDimensions == 3 && !kAny && sizeof(Real) == 4);
  /// The number of particles that a thread loads at once. With a higher-order shape, one particle gives
  /// enough work to hide the memory latency. The velocity sums, a Boris push and 3D need more registers, so
  /// they halve the number.
  static constexpr int kPack = V::kOrder > 1 ? 1 : (kNeedsRegisters ? 8 : 16) / sizeof(Real);
  /// Streaming loads slow down a mover that is limited by memory bandwidth. They speed up a mover that is
  /// limited by the accesses to the nodes.
  static constexpr bool kLoadsOnce = V::kNodes > 16;
  static constexpr int kWritten = (kPlain && !kGeneral) || Kind == KernelMode::boris_in_plane
                                      ? kDimensions
                                      : 3;  ///< the number of velocity components
  static constexpr int kRead = kTakesSums ? 3 : kWritten;

 public:
  /// Two blocks share a multiprocessor. So kThreads also sets the number of registers per thread: 64 or 128.
  static constexpr int kThreads = !kAny && sizeof(Real) == 4 ? 512 : 256;

  __device__ TileMover(const MoverArguments<V>& arguments, u32 tile, char* shared)
      : task_(arguments.task),
        dynamics_(arguments.dynamics),
        particles_(arguments.particles),
        window_(task_.tiling, tile, dynamics_, shared) {}

  __device__ void run(const WorkItem& item) {
    const u32 round = blockDim.x * kPack;

    const u32 count = item.end - item.begin;
    prefetch(item, 0, round);

    window_.fill();
    __syncthreads();
    for (u32 first = threadIdx.x * kPack; first < count; first += round) {
      prefetch(item, first - threadIdx.x * kPack + round, round);
      push_pack(i64{item.begin} + first, count - first);
    }
    __syncthreads();
    window_.flush();
    if (item.begin >= task_.work.tail_begin) out_of_tile_ = 0;
    report();
  }

 private:
  [[nodiscard]] __device__ bool takes_sums() const {
    return kAny ? task_.velocity_sums != nullptr : kTakesSums;
  }
  [[nodiscard]] __device__ bool has_surfaces() const { return kAny ? task_.dynamics.surfaces : kIsOpen; }
  [[nodiscard]] __device__ bool has_weights() const { return kGeneral && particles_.weights != nullptr; }
  [[nodiscard]] __device__ bool advances() const { return !kTakesSums || task_.advance; }

  /// Prefetches the particles of the next round into the L2 cache, which needs no registers. Each thread
  /// requests one cache line.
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
    if (has_weights()) ask(particles_.weights);
  }

  __device__ void push_pack(i64 first, u32 left) {
    auto x = make_vec<kDimensions>(
        [&](int axis) { return Pack<Word, kPack>::load(particles_.positions[axis] + first, kLoadsOnce); });
    auto v = make_vec<kRead>(
        [&](int axis) { return Pack<Real, kPack>::load(particles_.velocities[axis] + first, kLoadsOnce); });
    Pack<Real, kPack> weights{};
    if (has_weights()) weights = Pack<Real, kPack>::load(particles_.weights + first, kLoadsOnce);
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      if (k >= left) break;
      auto position = make_vec<kDimensions>([&](int axis) { return x[axis].value[k]; });
      auto velocity = pad<3>(make_vec<kRead>([&](int axis) { return v[axis].value[k]; }));
      push_particle(first + k, position, velocity, has_weights() ? weights.value[k] : 1);
#pragma unroll
      for (int axis = 0; axis < kWritten; ++axis) {
        if (axis < kDimensions) x[axis].value[k] = position[axis];
        v[axis].value[k] = velocity[axis];
      }
    }
    if (!advances()) return;
    if (kIsOpen && left < kPack) return store_some(first, left, x, v);
#pragma unroll
    for (int axis = 0; axis < kWritten; ++axis) {
      if (axis < kDimensions) x[axis].store(particles_.positions[axis] + first);
      v[axis].store(particles_.velocities[axis] + first);
    }
  }

  /// The slots after the last particle must not be written, because other kernels may create particles in
  /// them. A pack reads these slots, but ignores their values.
  template <class Positions, class Velocities>
  __device__ void store_some(i64 first, u32 count, const Positions& x, const Velocities& v) const {
#pragma unroll
    for (int k = 0; k + 1 < kPack; ++k) {
      if (k >= count) break;
      particles_.template store<kWritten>(
          first + k, make_vec<kDimensions>([&](int axis) { return x[axis].value[k]; }),
          pad<3>(make_vec<kWritten>([&](int axis) { return v[axis].value[k]; })));
    }
  }

  __device__ void push_particle(i64 index, typename V::Position& position, Vec3<Real>& velocity,
                                Real weight) {
    if (has_surfaces() && is_dead(velocity[0])) return;
    const Push push = kPlain ? Push::plain : kAny ? task_.dynamics.push : Push::boris;
    const Field local = window_.gather(!kPlain && task_.dynamics.staggered, dynamics_.place(position));
    const Forces<V> forces =
        dynamics_.forces(Kind == KernelMode::boris_in_plane ? Push::plain : push, position, local);
    if (takes_sums()) {
      const Vec3<Real> centred = dynamics_.half_step(push, velocity, forces);
      velocity_sums_.add(centred, dynamics_.square(push, centred), task_.sum_range, weight);
      ++velocity_sums_.count;
    }
    if (!advances()) return;
    if (!advance(push, position, velocity, forces)) {
      task_.boundary_candidates[atomic_add(*task_.boundary_candidate_count, 1)] = static_cast<u32>(index);
      return;
    }
    const CellPosition<V> place = dynamics_.place(position);
    if constexpr (kGeneral) {
      if (has_weights()) {
        if (window_.deposit_weight(place, weight)) return;
        ++out_of_tile_;
        return dynamics_.deposit_weight(place, weight);
      }
    }
    if (window_.deposit(place)) return;
    ++out_of_tile_;
    dynamics_.deposit(place);
  }

  /// Returns false for a boundary candidate, which keeps its position.
  __device__ bool advance(Push push, typename V::Position& position, Vec3<Real>& velocity,
                          const Forces<V>& forces) const {
    if constexpr (kGeneral) {
      dynamics_.accelerate(push, velocity, forces);
      return dynamics_.try_drift(push, task_.dynamics.is_round(), position, velocity);
    } else {
      const typename V::Position from = position;
      if constexpr (Kind == KernelMode::boris_in_plane) {
        dynamics_.advance_in_plane(position, velocity, forces.field);
      } else {
        dynamics_.advance(push, position, velocity, forces);
      }
      const bool is_candidate = has_surfaces() && (dynamics_.passes_wall(from, position, velocity) ||
                                                   dynamics_.nears_object(position, velocity));
      if (is_candidate) position = from;
      return !is_candidate;
    }
  }

  /// Sums the counts of the threads within the block first, because atomic operations on one global address
  /// run in series.
  __device__ void report() const {
    using Reduce = cub::WarpReduce<u64>;
    __shared__ typename Reduce::TempStorage storage[kThreads / 32];
    __shared__ VelocitySums total;
    __shared__ u64 out_of_tile;
    const auto add = [&](u64& target, u64 value) {
      const u64 sum = Reduce(storage[threadIdx.x / 32]).Sum(value);
      if (threadIdx.x % 32 == 0 && sum != 0) atomic_add(target, sum);
    };
    if (threadIdx.x == 0) out_of_tile = 0;
    if (takes_sums() && threadIdx.x < VelocitySums::kWords) total.word(threadIdx.x) = 0;
    __syncthreads();
    add(out_of_tile, out_of_tile_);
    if (takes_sums()) {
      add(total.count, velocity_sums_.count);
      add(total.faults, velocity_sums_.faults);
#pragma unroll
      for (int sum = 0; sum < kVelocitySums; ++sum) {
#pragma unroll
        for (int k = 0; k < 2 * PartialVelocitySums<Real>::kLimbs; ++k)
          add(total.sums[sum].digits[k], velocity_sums_.sums[sum].digit(k));
      }
    }
    __syncthreads();
    if (threadIdx.x == 0 && out_of_tile != 0) atomic_add(*task_.out_of_tile, out_of_tile);
    if (takes_sums() && threadIdx.x < VelocitySums::kWords)
      atomic_add(task_.velocity_sums->word(threadIdx.x), total.word(threadIdx.x));
  }

  const PushTask& task_;
  const TypedDynamics<V>& dynamics_;
  const Columns<V>& particles_;
  const SharedWindow<V, std::conditional_t<kGeneral, u64, Word>> window_;
  u32 out_of_tile_ = 0;
  PartialVelocitySums<Real> velocity_sums_;
};

template <class V, KernelMode Kind>
__global__ void __launch_bounds__(TileMover<V, Kind>::kThreads, 2)
    push_tiles(const __grid_constant__ MoverArguments<V> arguments) {
  extern __shared__ __align__(16) char shared[];
  await_predecessor(arguments);
  // The limit keeps the particles of a thread within the capacity of a PartialVelocitySums.
  arguments.partition.for_items(arguments.task.work, blockIdx.x, 32 * kMaxTerms, [&](const WorkItem& item) {
    TileMover<V, Kind>(arguments, item.tile, shared).run(item);
  });
}

template <class Real>
void launch_mover(CudaDevice& device, const PushTask& task) {
  with_variant_of<Real>(task.dynamics.variant, [&]<class V>(V) {
    auto kernel = push_tiles<V, KernelMode::any>;
    if constexpr (V::kOrder == 1) {
      if (task.dynamics.is_plain() && !task.dynamics.surfaces && task.work.end == nullptr) {
        kernel = task.velocity_sums != nullptr ? push_tiles<V, KernelMode::plain_with_sums>
                                               : push_tiles<V, KernelMode::plain>;
      } else if (task.dynamics.is_plain() && task.velocity_sums == nullptr) {
        kernel = push_tiles<V, KernelMode::plain_with_walls>;
      }
    }
    if constexpr (V::kOrder == 1 && std::is_same_v<Real, float>) {
      if (task.dynamics.push == Push::boris && task.velocity_sums == nullptr) {
        kernel = push_tiles<V, KernelMode::boris>;
        if constexpr (V::kDimensions == 2) {
          if (task.dynamics.changed_components() == 2) kernel = push_tiles<V, KernelMode::boris_in_plane>;
        }
      }
    }
    int threads = kernel == push_tiles<V, KernelMode::any> ? TileMover<V, KernelMode::any>::kThreads
                                                           : TileMover<V, KernelMode::plain>::kThreads;
    const bool general = task.dynamics.variant.general;
    if constexpr (has_general_gpu_mover(V::kDimensions, V::kOrder)) {
      if (general) {
        kernel = push_tiles<V, KernelMode::general>;
        threads = TileMover<V, KernelMode::general>::kThreads;
      }
    }
    if constexpr (V::kOrder == 1 && std::is_same_v<Real, float>) {
      if (general && task.dynamics.is_plain() && task.velocity_sums == nullptr) {
        kernel = push_tiles<V, KernelMode::general_plain>;
        threads = TileMover<V, KernelMode::general_plain>::kThreads;
      }
    }
    const WorkPartition partition(device, task.work);
    launch(device, kernel,
           {partition.blocks(), V::kOrder == 1 ? threads : 0,
            static_cast<std::size_t>(window_bytes<V>(task.tiling.window, general)), true},
           MoverArguments<V>(task, partition));
  });
}

// Instantiated in mover_double.cu, so that the two precisions compile in parallel.
extern template void launch_mover<double>(CudaDevice& device, const PushTask& task);

}  // namespace tonks::cuda
