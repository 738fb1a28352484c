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

 public:
  static constexpr i64 kBytesPerNode = sizeof(Node) + sizeof(u64);

  /// `memory` holds a window, and is aligned to a cache line.
  TileMover(const MoveTask& task, const WorkItem& item, std::byte* memory)
      : task_(task),
        item_(item),
        dynamics_(task.dynamics),

        particles_(task.particles),
        window_(task.tiling, item.tile),
        nodes_(static_cast<int>(task.tiling.window.count())),
        field_(reinterpret_cast<Node*>(memory)),
        charge_(reinterpret_cast<u64*>(memory + round_up(nodes_ * sizeof(Node), sizeof(u64)))),
        pusher_(task) {}

  void operator()() {
    window_.for_each_node(
        [to = field_, from = dynamics_.field](int i, int node) { to[i] = Node::from(from[node]); });
    std::fill_n(charge_, nodes_, 0);
    for (i64 first = item_.begin; first < item_.end; first += kBatch) {
      const auto count = static_cast<int>(std::min<i64>(kBatch, item_.end - first));
      gather(first, count);
      Target::call(pusher_, first, count);
      if (!task_.advance) continue;
      share(first, count);
      deposit(first, count);
    }
    window_.for_each_node([to = dynamics_.charge, from = charge_](int i, int node) {
      if (from[i] != 0) atomic_add(to[node], from[i]);
    });
    if (strays_ != 0) atomic_add(*task_.strays, strays_);
    pusher_.report();
  }

 private:
  // Each loop works on copies of the members that it needs, which no store can alias.

  [[nodiscard]] Place<V> place(i64 particle) const { return dynamics_.place(particles_.position(particle)); }

  template <bool Staggered>
  void weigh(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Place<V> at = dynamics.place(particles.position(first + i));
      const EdgeWeights<V> weights(at.fraction);
      node_[i] = window.find(at);
      TONKS_UNROLL
      for (int k = 0; k < kWeights; ++k) {
        weights_[k][i] = weights.nodes(k / V::kWidth, k % V::kWidth);
        if constexpr (Staggered) edge_weights_[k][i] = weights.edges[k / V::kWidth][k % V::kWidth];
      }
    }
  }

  template <bool Staggered>
  void read_window(int count) {
    const Node* field = field_;
    const auto offset = [strides = strides()](int axis, int j) { return axis == 0 ? j : j * strides[axis]; };
    const auto read = [](const Node* node) { return *node; };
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
      pusher_.set_field(i, interpolate<V>(weight, offset, read, field + std::max(node_[i], 0)));
    }
  }

  void gather(i64 first, int count) {
    const bool staggered = task_.dynamics.staggered;
    if (staggered) {
      weigh<true>(first, count);
      read_window<true>(count);
    } else {
      weigh<false>(first, count);
      read_window<false>(count);
    }
    for_strays(count, [&](int i) {
      pusher_.set_field(i, Node::from(dynamics_.gather(staggered, place(first + i))));
    });
  }

  [[nodiscard]] std::array<i64, 3> strides() const { return {1, window_(1, 1), window_(2, 1)}; }

  /// Apart from the loops over all particles, which then need no branch.
  template <class Serve>
  void for_strays(int count, const Serve& serve) const {
    int any = 0;
    for (int i = 0; i < count; ++i) any |= node_[i];
    for (int i = 0; any < 0 && i < count; ++i) {
      if (node_[i] < 0) serve(i);
    }
  }

  void share(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const Window<V> window = window_;
    const auto in_order = [](int axis, int j) {
      return j * (axis > 0 ? V::kWidth : 1) * (axis > 1 ? V::kWidth : 1);
    };
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Place<V> at = dynamics.place(particles.position(first + i));
      const Word mask = -pusher_.present()[i];
      node_[i] = window.find(at) & static_cast<int>(mask);
      const auto keep = [&](int k, Word share) { shares_[k][i] = share; };
      share_out<V>(dynamics.unit & mask, Weights<V>(at.fraction), in_order, keep, 0);
    }
  }

  void deposit(i64 first, int count) {
    u64* const charge = charge_;
    const std::array<i64, 3> stride = strides();
    for (i64 i = 0; i < count; ++i) {
      if (node_[i] < 0) [[unlikely]]
        continue;
      TONKS_UNROLL
      for (int k = 0; k < V::kNodes; ++k) {
        const int row = k / V::kWidth;
        (charge + node_[i] + row / V::kWidth * stride[2] + row % V::kWidth * stride[1])[k % V::kWidth] +=
            shares_[k][i];
      }
    }
    for_strays(count, [&](int i) {
      dynamics_.deposit(place(first + i));
      ++strays_;
    });
  }

  const MoveTask& task_;
  const WorkItem item_;
  const TypedDynamics<V> dynamics_;

  const Columns<V> particles_;
  const Window<V> window_;
  const int nodes_;
  Node* const field_;
  u64* const charge_;
  u64 strays_ = 0;
  BatchPusher<Real, kDimensions> pusher_;

  alignas(64) Batch<int> node_;
  alignas(64) std::array<Batch<Real>, kWeights> weights_;
  alignas(64) std::array<Batch<Real>, kWeights> edge_weights_;
  alignas(64) std::array<Batch<Word>, V::kNodes> shares_;
};

}  // namespace tonks::cpu
