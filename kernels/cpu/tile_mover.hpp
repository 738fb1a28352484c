// The mover of one CPU thread. A batch of particles goes through one loop after another, so that the
// arithmetic runs in vector registers, and only the reads and writes of the window go one by one.
#pragma once

#include <algorithm>

#include "kernels/cpu/batch_pusher.hpp"

namespace tonks::cpu {

/// `Target` is one of those in instruction_sets.hpp.
template <class V, class Target>
class TileMover {
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Node = Lanes<Real, V::kDimensions>;
  static constexpr int kDimensions = V::kDimensions;
  static constexpr int kWeights = kDimensions * V::kWidth;

  /// A particle with few nodes adds all its shares at once, to sums that its first node keeps for them.
  static constexpr int kSums = V::kNodes == 2 || V::kNodes == 4 ? V::kNodes : 1;

 public:
  static constexpr i64 kBytesPerNode = sizeof(Node) + kSums * sizeof(u64);

  /// `memory` holds a window, and is aligned to a cache line. A thread that is `alone` needs no atomics.
  TileMover(const MoveTask& task, const WorkItem& item, std::byte* memory, bool alone)
      : task_(task),
        item_(item),
        alone_(alone),
        dynamics_(task.dynamics),

        particles_(task.particles),
        window_(task.tiling, item.tile),
        nodes_(static_cast<int>(task.tiling.window.count())),
        field_(reinterpret_cast<Node*>(memory + round_up(nodes_ * kSums * sizeof(u64), sizeof(Node)))),
        charge_(reinterpret_cast<u64*>(memory)),
        pusher_(task) {}

  void operator()() {
    window_.for_each_node(
        [to = field_, from = dynamics_.field](int i, int node) { to[i] = Node::from(from[node]); });
    std::fill_n(charge_, nodes_ * kSums, 0);
    for (i64 first = item_.begin; first < item_.end; first += kBatch) {
      const auto count = static_cast<int>(std::min<i64>(kBatch, item_.end - first));
      gather(first, count);
      Target::call(pusher_, first, count);
      if (!task_.advance) continue;
      share(first, count);
      deposit(first, count);
    }
    window_.for_each_node(
        [to = dynamics_.charge, from = charge_, stride = strides(), alone = alone_](int i, int node) {
          u64 sum = 0;
          for (int k = 0; k < kSums; ++k)
            sum += i >= offset_of(k, stride) ? from[(i - offset_of(k, stride)) * kSums + k] : 0;
          if (sum == 0) return;
          alone ? to[node] += sum : atomic_add(to[node], sum);
        });
    if (strays_ != 0 && item_.begin < task_.work.tail_begin) atomic_add(*task_.strays, strays_);
    pusher_.report();
  }

 private:
  // Each loop works on copies of the members that it needs, which no store can alias.

  [[nodiscard]] Place<V> place(i64 particle) const { return dynamics_.place(particles_.position(particle)); }

  /// From a particle's first node to its kth.
  static i64 offset_of(int k, const std::array<i64, 3>& stride) {
    const int row = k / V::kWidth;
    return k % V::kWidth + row % V::kWidth * stride[1] + row / V::kWidth * stride[2];
  }

  /// Notes a particle's first node in the window, or node 0 for a stray.
  void note(int i, int node, int& any) {
    found_[i] = node;
    node_[i] = static_cast<std::uint16_t>(std::max(node, 0));
    any |= node;
  }

  template <bool Staggered>
  void weigh(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    int any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Place<V> at = dynamics.place(particles.position(first + i));
      const EdgeWeights<V> weights(at.fraction);
      note(i, window.find(at), any);
      TONKS_UNROLL
      for (int k = 0; k < kWeights; ++k) {
        weights_[k][i] = weights.nodes(k / V::kWidth, k % V::kWidth);
        if constexpr (Staggered) edge_weights_[k][i] = weights.edges[k / V::kWidth][k % V::kWidth];
      }
    }
    any_stray_ = any < 0;
  }

  template <bool Staggered>
  void read_window(int count) {
    const Node* field = field_;
    const auto offset = [strides = strides()](int axis, int j) { return axis == 0 ? j : j * strides[axis]; };
    // A copy of the whole struct would pass through the stack.
    const auto read = [](const Node* node) { return Node{node->lane}; };
    TONKS_INDEPENDENT
    for (i64 i = 0; i < count; ++i) {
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
    }
  }

  /// In 1D a node's field is one number, so the sums vectorise once the nodes are at hand.
  void read_line(int count) {
    const Node* field = field_;
    alignas(64) std::array<Real, kBatch * V::kWidth> values;
#pragma GCC unroll 8
    for (i64 i = 0; i < count; ++i)
      std::memcpy(&values[i * V::kWidth], field + node_[i], V::kWidth * sizeof(Real));
    for (int i = 0; i < count; ++i) {
      const auto weight = [&](int /*axis*/, int j) { return weights_[j][i]; };
      pusher_.set_field(i, {interpolate<V>(
                               weight, [](int /*axis*/, int j) { return j; },
                               [&](int at) { return values[at]; }, i * V::kWidth)});
    }
  }

  void gather(i64 first, int count) {
    const bool staggered = task_.dynamics.staggered;
    if (staggered) {
      weigh<true>(first, count);
      read_window<true>(count);
    } else {
      weigh<false>(first, count);
      if constexpr (kDimensions == 1) {
        read_line(count);
      } else {
        read_window<false>(count);
      }
    }
    for_strays(count, [&](int i) {
      pusher_.set_field(i, Node::from(dynamics_.gather(staggered, place(first + i))));
    });
  }

  [[nodiscard]] std::array<i64, 3> strides() const { return {1, window_(1, 1), window_(2, 1)}; }

  /// Apart from the loops over all particles, which then need no branch.
  template <class Serve>
  void for_strays(int count, const Serve& serve) const {
    for (int i = 0; any_stray_ && i < count; ++i) {
      if (found_[i] < 0) serve(i);
    }
  }

  void share(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    const auto in_order = [](int axis, int j) {
      return j * (axis > 0 ? V::kWidth : 1) * (axis > 1 ? V::kWidth : 1);
    };
    int any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Place<V> at = dynamics.place(particles.position(first + i));
      const int node = window.find(at);
      const auto present = static_cast<Word>(pusher_.present()[i]);
      note(i, node & static_cast<int>(present), any);
      const auto keep = [&](int k, Word share) {
        shares_[kSums > 1 ? i * kSums + k : k * kBatch + i] = share;
      };
      share_out<V>(dynamics.unit & present & static_cast<Word>(~(node >> 31)), Weights<V>(at.fraction),
                   in_order, keep, 0);
    }
    any_stray_ = any < 0;
  }

  void add_shares(u64* __restrict first, i64 i, [[maybe_unused]] const std::array<i64, 3>& stride) {
    if constexpr (kSums > 1) {
      using Sums = typename Lanes<u64, kSums>::Register;
      Sums shares;
      TONKS_UNROLL
      for (int k = 0; k < kSums; ++k) shares[k] = shares_[i * kSums + k];
      *reinterpret_cast<Sums*>(first) += shares;
    } else {
      TONKS_UNROLL
      for (int k = 0; k < V::kNodes; ++k)
        (first + offset_of(k - k % V::kWidth, stride))[k % V::kWidth] += shares_[k * kBatch + i];
    }
  }

  void deposit(i64 first, int count) {
    u64* const charge = charge_;
    const std::array<i64, 3> stride = strides();
    // Some processors let no load pass a store whose address is still being loaded.
    constexpr int kAhead = kSums > 1 ? 8 : 1;
    i64 done = 0;
    for (; done + kAhead <= count; done += kAhead) {
      const auto nodes = make_vec<kAhead>([&](int k) { return i64{node_[done + k]} * kSums; });
      TONKS_UNROLL
      for (int k = 0; k < kAhead; ++k) add_shares(charge + nodes[k], done + k, stride);
    }
    for (; kAhead > 1 && done < count; ++done) add_shares(charge + i64{node_[done]} * kSums, done, stride);
    for_strays(count, [&](int i) {
      dynamics_.deposit(place(first + i));
      ++strays_;
    });
  }

  const MoveTask& task_;
  const WorkItem item_;
  const bool alone_;
  const TypedDynamics<V> dynamics_;

  const Columns<V> particles_;
  const Window<V> window_;
  const int nodes_;
  Node* const field_;
  u64* const charge_;
  u64 strays_ = 0;
  bool any_stray_ = false;
  BatchPusher<Real, kDimensions> pusher_;

  alignas(64) Batch<int> found_;  ///< see Window::find
  /// Windows are small. With 16 bits, the compiler also interleaves two vectors, which hides their latency.
  alignas(64) Batch<std::uint16_t> node_;
  alignas(64) std::array<Batch<Real>, kWeights> weights_;
  alignas(64) std::array<Batch<Real>, kWeights> edge_weights_;
  alignas(64) std::array<Word, kBatch * V::kNodes> shares_;
};

}  // namespace tonks::cpu
