// The mover of one CPU thread. A batch of particles passes through a sequence of short loops. So the
// arithmetic vectorises, and only the reads and writes of the window handle one particle at a time.
#pragma once

#include <algorithm>

#include "kernels/push/cpu/batch_pusher.hpp"
#include "kernels/push/cpu/window_moments.hpp"

namespace tonks::cpu {

/// `Isa` is one of the structs in instruction_sets.hpp.
template <class V, class Isa>
class TileMover {
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Node = Lanes<Real, V::kDimensions>;
  static constexpr int kDimensions = V::kDimensions;
  static constexpr int kWeights = kDimensions * V::kWidth;
  static constexpr i64 kChargeBytes = WindowCharge<V>::kSums * sizeof(u64);

 public:
  static constexpr i64 kBytesPerNode = sizeof(Node) + kChargeBytes;

  /// `memory` is the space for a window, aligned to a cache line. `alone` means that no other thread runs, so
  /// no atomic operations are needed.
  TileMover(const PushTask& task, const WorkItem& item, std::byte* memory, bool alone)
      : task_(task),
        item_(item),
        alone_(alone),
        dynamics_(task.dynamics),
        particles_(task.particles),
        window_(task.tiling, item.tile),
        field_(reinterpret_cast<Node*>(memory +
                                       round_up(task.tiling.window.count() * kChargeBytes, sizeof(Node)))),
        sums_(reinterpret_cast<u64*>(memory)),
        pusher_(task),
        charge_(sums_, task.tiling.window, dynamics_.unit),
        moments_(task.moments, task.tiling.window.count()) {}

  void operator()() {
    window_.for_each_node(
        [to = field_, from = dynamics_.field](int i, int node) { to[i] = Node::from(from[node]); });
    push_item();
    if (task_.moments.count > 0) return flush_moments();
    const u64* own = particles_.weights != nullptr ? sums_ : nullptr;
    window_.for_each_node([this, own, to = dynamics_.charge, alone = alone_](int i, int node) {
      if (const u64 sum = own != nullptr ? own[i] : charge_[i]; sum != 0)
        alone ? to[node] += sum : atomic_add(to[node], sum);
    });
    if (out_of_tile_ != 0 && item_.begin < task_.work.tail_begin)
      atomic_add(*task_.out_of_tile, out_of_tile_);
    pusher_.report();
  }

 private:
  // Each loop uses local copies of the members. No store can alias a local copy, so the loop can vectorise.

  void push_item() {
    if constexpr (kDimensions == 1) {
      if (task_.tiling.span[0] == dynamics_.period[0]) return push_batches<true>();
    }
    push_batches<false>();
  }

  /// `Whole` means that one window holds the whole 1D grid. Then there are no out-of-tile particles.
  template <bool Whole>
  void push_batches() {
    for (i64 first = item_.begin; first < item_.end; first += kBatch) {
      const auto count = static_cast<int>(std::min<i64>(kBatch, item_.end - first));
      gather<Whole>(first, count);
      Isa::call(pusher_, first, count);
      if (task_.advance)
        particles_.weights != nullptr ? deposit_weights<Whole>(first, count) : deposit<Whole>(first, count);
      if (task_.moments.count > 0) add_moments(first, count);
    }
  }

  [[nodiscard]] CellPosition<V> place(i64 particle) const {
    return dynamics_.place(particles_.position(particle));
  }

  template <bool Staggered, bool Whole>
  void weigh(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    int any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const CellPosition<V> at = dynamics.place(particles.position(first + i));
      const EdgeWeights<V> weights(at.fraction);
      if constexpr (Whole) {
        node_[i] = at.cell[0];
      } else {
        any |= found_[i] = window.find(at);
        node_[i] = static_cast<Index>(std::max(found_[i], 0));
      }
      TONKS_UNROLL
      for (int k = 0; k < kWeights; ++k) {
        weights_[k][i] = weights.nodes(k / V::kWidth, k % V::kWidth);
        if constexpr (Staggered) edge_weights_[k][i] = weights.edges[k / V::kWidth][k % V::kWidth];
      }
    }
    any_out_of_tile_ = any < 0;
  }

  /// Calls `read(i)` for each particle of a batch, and prefetches the next batch at the same time. Without
  /// the prefetch, the vectorised loops would request the whole next batch at once, and wait for it.
  template <class Read>
  void read_and_prefetch(i64 first, int count, const Read& read) const {
    constexpr int kLine = 64 / sizeof(Word);
    const Columns<V> particles = particles_;
    const i64 next = std::min(first + kBatch, task_.particles.count - count);
    const bool turns = task_.dynamics.push != Push::plain || task_.dynamics.is_round();
    i64 done = 0;
    for (; done + kLine <= count; done += kLine) {
      TONKS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (axis < kDimensions) __builtin_prefetch(particles.positions[axis] + next + done);
        if (axis < kDimensions || turns) __builtin_prefetch(particles.velocities[axis] + next + done);
      }
      if (particles.weights != nullptr) __builtin_prefetch(particles.weights + next + done);
      if constexpr (kDimensions == 1) {
        // In 1D a read is so short that the loop overhead matters.
        TONKS_UNROLL
        for (int k = 0; k < kLine; ++k) read(done + k);
      } else {
        TONKS_NO_UNROLL
        for (i64 i = done; i < done + kLine; ++i) read(i);
      }
    }
    TONKS_NO_UNROLL
    for (; done < count; ++done) read(done);
  }

  template <bool Staggered>
  void read_window(i64 first, int count) {
    const Node* field = field_;
    const auto offset = [window = task_.tiling.window](int axis, int j) {
      return i64{j} * window.stride(axis);
    };
    // A copy of the whole struct would pass through the stack.
    const auto read = [](const Node* node) { return Node{node->lane}; };
    read_and_prefetch(first, count, [&](i64 i) {
      const auto weight = [&](int axis, int j) {
        const int k = axis * V::kWidth + j;
        if constexpr (Staggered) {
          return Node::from(make_vec<kDimensions>(
              [&](int component) { return (component == axis ? edge_weights_ : weights_)[k][i]; }));
        } else {
          return weights_[k][i];
        }
      };
      pusher_.set_field(i, interpolate<V>(weight, offset, read, field + node_[i]));
    });
  }

  /// In 1D the field at a node is one number. So the interpolation vectorises after the node values are
  /// copied into an array.
  void read_line(i64 first, int count) {
    alignas(64) std::array<Real, kBatch * V::kWidth> values;
    read_and_prefetch(first, count, [&, field = field_](i64 i) {
      std::memcpy(&values[i * V::kWidth], field + scalar(node_[i]), V::kWidth * sizeof(Real));
    });
    for (int i = 0; i < count; ++i) {
      const auto weight = [&](int /*axis*/, int j) { return weights_[j][i]; };
      pusher_.set_field(i, {interpolate<V>(
                               weight, [](int /*axis*/, int j) { return j; },
                               [&](int at) { return values[at]; }, i * V::kWidth)});
    }
  }

  template <bool Whole>
  void gather(i64 first, int count) {
    const bool staggered = task_.dynamics.staggered;
    if (staggered) {
      weigh<true, Whole>(first, count);
      read_window<true>(first, count);
    } else {
      weigh<false, Whole>(first, count);
      if constexpr (kDimensions == 1) {
        read_line(first, count);
      } else {
        read_window<false>(first, count);
      }
    }
    for_out_of_tile(count, [&](int i) {
      pusher_.set_field(i, Node::from(dynamics_.gather(staggered, place(first + i))));
    });
  }

  /// Handles the out-of-tile particles in a separate loop, so that the loops over all particles need no
  /// branch.
  template <class Serve>
  void for_out_of_tile(int count, const Serve& serve) const {
    for (int i = 0; any_out_of_tile_ && i < count; ++i) {
      if (found_[i] < 0) serve(i);
    }
  }

  template <bool Whole>
  void deposit(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    int any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const CellPosition<V> at = dynamics.place(particles.position(first + i));
      Word counts = pusher_.present()[i];
      int node = at.cell[0];
      if constexpr (!Whole) {
        node = window.find(at);
        any |= found_[i] = node & static_cast<int>(counts);
        counts &= static_cast<Word>(~(node >> 31));
      }
      charge_.note(i, node, Weights<V>(at.fraction), counts);
    }
    any_out_of_tile_ = any < 0;
    // In a function of its own, this loop has all registers.
    const auto add = [this, count] { charge_.add(count); };
    Isa::call(add);
    for_out_of_tile(count, [&](int i) {
      dynamics_.deposit(place(first + i));
      ++out_of_tile_;
    });
  }

  template <bool Whole>
  void deposit_weights(i64 first, int count) {
    weigh<false, Whole>(first, count);
    const Real* stored = particles_.weights + first;
    alignas(64) Batch<Real> totals;
    for (int i = 0; i < count; ++i) {
      const Word counts = pusher_.present()[i] & (Whole ? ~Word{0} : static_cast<Word>(~(found_[i] >> 31)));
      totals[i] = std::bit_cast<Real>(std::bit_cast<Word>(stored[i]) & counts);
    }
    const auto offset = [window = task_.tiling.window](int axis, int j) { return j * window.stride(axis); };
    TONKS_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      scatter_weight<V>(
          totals[i], [&](int axis, int j) { return weights_[axis * V::kWidth + j][i]; }, offset,
          [sums = sums_ + node_[i]](int node, u64 part) { sums[node] += part; }, 0);
    }
    for_out_of_tile(count, [&](int i) {
      if (pusher_.present()[i] == 0) return;
      dynamics_.deposit_weight(place(first + i), stored[i]);
      ++out_of_tile_;
    });
  }

  /// Uses the nodes and the weights of the gather.
  void add_moments(i64 first, int count) {
    const bool outside = any_out_of_tile_;
    for (int i = 0; i < count; ++i) {
      moments_.counts[i] = pusher_.present()[i] & 1;
      moments_.nodes[i] = node_[i];
      moments_.particle_weights[i] = particles_.weight(first + i);
    }
    for_out_of_tile(count, [&](int i) { moments_.counts[i] *= -1; });
    Isa::call(moments_, WindowMoments::Step{&pusher_.centred(), count});
    TONKS_NO_UNROLL
    for (int corner = 0; corner < V::kNodes; ++corner) {
      const Index3 at = Extent{{V::kWidth, V::kWidth, V::kWidth}}.point(corner);
      const auto along =
          make_vec<kDimensions>([&](int axis) { return weights_[axis * V::kWidth + at[axis]].data(); });
      for (int i = 0; i < count; ++i)
        moments_.weights[i] =
            MomentSums::corner_weight<V>([&](int axis, int /*j*/) { return along[axis][i]; }, 0);
      Isa::call(moments_, WindowMoments::Step{nullptr, count, task_.tiling.window.index(at)});
    }
    for (int i = 0; (outside || moments_.has_large()) && i < count; ++i) {
      if (moments_.counts[i] < 0)
        task_.moments.add_particle(place(first + i),
                                   make_vec<3>([&](int axis) { return pusher_.centred()[axis][i]; }),
                                   moments_.particle_weights[i], 0, task_.moments.count);
    }
    if ((first - item_.begin + kBatch) % MomentSums::kMostTerms == 0) flush_moments();
  }

  [[gnu::noinline]] void flush_moments() {
    window_.for_each_node([this](int i, int node) { moments_.flush(i, node); });
  }

  const PushTask& task_;
  const WorkItem item_;
  const bool alone_;
  const TypedDynamics<V> dynamics_;
  const Columns<V> particles_;
  const Window<V> window_;
  Node* const field_;
  u64* const
      sums_;  ///< the memory of `charge_`. Particles with their own weights use it with one sum for each node
  u64 out_of_tile_ = 0;
  bool any_out_of_tile_ = false;
  BatchPusher<Real, kDimensions, Isa> pusher_;
  WindowCharge<V> charge_;
  WindowMoments moments_;

  using Index = std::conditional_t<kDimensions == 1, u32, std::uint16_t>;
  alignas(64) Batch<int> found_;   ///< see Window::find
  alignas(64) Batch<Index> node_;  ///< `found_`, but 0 for an out-of-tile particle
  alignas(64) std::array<Batch<Real>, kWeights> weights_;
  alignas(64) std::array<Batch<Real>, kWeights> edge_weights_;
};

}  // namespace tonks::cpu
