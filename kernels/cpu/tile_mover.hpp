// The mover of one CPU thread. A batch of particles goes through one loop after another, so that the
// arithmetic runs in vector registers, and only the reads and writes of the window go one by one.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/cpu/lanes.hpp"
#include "kernels/move_task.hpp"

// Promises the compiler that the particles of the next loop do not overlap.
#ifdef __clang__
#define TONKS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TONKS_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tonks::cpu {

template <class V>
class TileMover {
  using Real = typename V::Real;
  using Word = typename V::Word;
  using Node = Lanes<Real, V::kDimensions>;
  static constexpr int kDimensions = V::kDimensions;
  static constexpr int kWeights = kDimensions * V::kWidth;
  static constexpr int kBatch = 256;
  template <class T>
  using Batch = std::array<T, kBatch>;

 public:
  static constexpr i64 kBytesPerNode = sizeof(Node) + sizeof(u64);

  /// `memory` holds a window, and is aligned to a cache line.
  TileMover(const MoveTask& task, const WorkItem& item, std::byte* memory)
      : task_(task),
        item_(item),
        dynamics_(task.dynamics),
        push_(task.dynamics.push),
        particles_(task.particles),
        window_(task.tiling, item.tile),
        nodes_(static_cast<int>(task.tiling.window.count())),
        field_(reinterpret_cast<Node*>(memory)),
        charge_(reinterpret_cast<u64*>(memory + round_up(nodes_ * sizeof(Node), sizeof(u64)))) {}

  void run() {
    window_.for_each_node(
        [to = field_, from = dynamics_.field](int i, int node) { to[i] = Node::from(from[node]); });
    std::fill_n(charge_, nodes_, 0);
    for (i64 first = item_.begin; first < item_.end; first += kBatch) {
      const auto count = static_cast<int>(std::min<i64>(kBatch, item_.end - first));
      gather(first, count);
      if (push_ != Push::plain) {
        look_up(dynamics_.electric, first, count, electric_);
        look_up(dynamics_.magnetic, first, count, magnetic_);
      }
      if (task_.tally != nullptr) tally(first, count);
      if (!task_.advance) continue;
      with_push([&](auto push) { advance<push>(first, count); });
      share(first, count);
      deposit(first, count);
    }
    window_.for_each_node([to = dynamics_.charge, from = charge_](int i, int node) {
      if (from[i] != 0) atomic_add(to[node], from[i]);
    });
    if (strays_ != 0) atomic_add(*task_.strays, strays_);
    if (task_.tally == nullptr) return;
    for (int word = 0; word < Tally::kWords; ++word) atomic_add(task_.tally->word(word), total_.word(word));
  }

 private:
  // Each loop works on copies of the members that it needs, which no store can alias.

  [[nodiscard]] Place<V> place(i64 particle) const {
    return locate<V>(particles_.position(particle), dynamics_.cells);
  }

  template <class Use>
  void with_push(const Use& use) const {
    if (push_ == Push::plain) return use(std::integral_constant<Push, Push::plain>{});
    if (push_ == Push::boris) return use(std::integral_constant<Push, Push::boris>{});
    return use(std::integral_constant<Push, Push::relativistic>{});
  }

  [[nodiscard]] Forces<V> forces(Push push, int i) const {
    const auto column = [&](const std::array<Batch<Real>, 3>& vector) {
      return make_vec<3>([&](int axis) { return push == Push::plain ? Real{0} : vector[axis][i]; });
    };
    return {make_vec<kDimensions>([&](int axis) { return gathered_[i * Node::kLanes + axis]; }),
            column(electric_), column(magnetic_)};
  }

  template <bool Staggered>
  void weigh(i64 first, int count) {
    const Columns<V> particles = particles_;
    const Index3 cells = dynamics_.cells;
    const Window<V> window = window_;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Place<V> at = locate<V>(particles.position(first + i), cells);
      const EdgeWeights<V> weights(at.fraction);
      node_[i] = window.find(at);
      TONKS_UNROLL
      for (int k = 0; k < kWeights; ++k) {
        weights_[k][i] = weights.nodes(k / V::kWidth, k % V::kWidth);
        if constexpr (Staggered) edge_weights_[k][i] = weights.edge(k / V::kWidth, k % V::kWidth);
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
      keep_gathered(i, interpolate<V>(weight, offset, read, field + std::max(node_[i], 0)));
    }
  }

  void keep_gathered(i64 i, const Node& local) {
    std::memcpy(&gathered_[i * Node::kLanes], &local, sizeof local);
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
    for_strays(count,
               [&](int i) { keep_gathered(i, Node::from(dynamics_.gather(staggered, place(first + i)))); });
  }

  void look_up(const FieldTable table, i64 first, int count, std::array<Batch<Real>, 3>& found) const {
    if (table.is_uniform()) {
      if (first != item_.begin) return;
      for (int axis = 0; axis < 3; ++axis) found[axis].fill(table.at<V>({})[axis]);
      return;
    }
    const Columns<V> particles = particles_;
    for (int i = 0; i < count; ++i) {
      const Vec3<Real> value = table.at<V>(particles.position(first + i));
      for (int axis = 0; axis < 3; ++axis) found[axis][i] = value[axis];
    }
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

  void tally(i64 first, int count) {
    static_assert(kBatch <= kMostTerms);
    const TallyRange range = task_.tally_range;
    PartialTally<Real> partial;
    with_push([&](auto push) {
      for (int i = 0; i < count; ++i) {
        const Vec3<Real> velocity =
            dynamics_.half_step(push, particles_.velocity(first + i), forces(push, i));
        partial.add(velocity, dynamics_.square(push, velocity), range);
      }
    });
    for (int sum = 0; sum < kTallySums; ++sum) {
      for (int k = 0; k < 2 * partial.kLimbs; ++k) total_.sums[sum].digits[k] += partial.sums[sum].digit(k);
    }
    total_.faults |= partial.faults;
  }

  template <Push Kind>
  void advance(i64 first, int count) {
    constexpr int kComponents = Kind == Push::plain ? kDimensions : 3;
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      auto position = particles.position(first + i);
      auto velocity = particles.template velocity<kComponents>(first + i);
      dynamics.advance(Kind, position, velocity, forces(Kind, i));
      particles.template store<kComponents>(first + i, position, velocity);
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
      const Place<V> at = locate<V>(particles.position(first + i), dynamics.cells);
      node_[i] = window.find(at);
      const auto keep = [&](int k, Word share) { shares_[k][i] = share; };
      share_out<V>(dynamics.unit, Weights<V>(at.fraction), in_order, keep, 0);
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
  const Push push_;
  const Columns<V> particles_;
  const Window<V> window_;
  const int nodes_;
  Node* const field_;
  u64* const charge_;
  u64 strays_ = 0;
  Tally total_{};

  alignas(64) Batch<int> node_;
  alignas(64) std::array<Batch<Real>, kWeights> weights_;
  alignas(64) std::array<Batch<Real>, kWeights> edge_weights_;
  alignas(64) std::array<Batch<Real>, 3> electric_;
  alignas(64) std::array<Batch<Real>, 3> magnetic_;
  alignas(64) std::array<Real, kBatch * Node::kLanes> gathered_;
  alignas(64) std::array<Batch<Word>, V::kNodes> shares_;
};

}  // namespace tonks::cpu
