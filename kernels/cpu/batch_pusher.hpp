// The part of the CPU's mover that is the same for every shape: from the field at the particles of a
// batch to their new velocities and positions.
#pragma once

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

inline constexpr int kBatch = 256;

template <class T>
using Batch = std::array<T, kBatch>;

template <class Real, int Dimensions>
class BatchPusher {
  using V = Variant<Real, Dimensions, 1>;

 public:
  using Node = Lanes<Real, Dimensions>;

  explicit BatchPusher(const MoveTask& task)
      : task_(task), dynamics_(task.dynamics), particles_(task.particles) {}

  void set_field(i64 i, const Node& field) { std::memcpy(&field_[i * Node::kLanes], &field, sizeof field); }

  /// Takes the tally if one is due, and advances the particles if the task says so.
  void operator()(i64 first, int count) {
    const Push push = task_.dynamics.push;
    if (push == Push::plain) return run<Push::plain>(first, count);
    look_up(dynamics_.electric, first, count, electric_);
    look_up(dynamics_.magnetic, first, count, magnetic_);
    if (push == Push::boris) return run<Push::boris>(first, count);
    run<Push::relativistic>(first, count);
  }

  void report() {
    if (task_.tally == nullptr) return;
    for (int word = 0; word < Tally::kWords; ++word) atomic_add(task_.tally->word(word), total_.word(word));
  }

 private:
  // Each loop works on copies of the members that it needs, which no store can alias.

  void look_up(const FieldTable table, i64 first, int count, std::array<Batch<Real>, 3>& found) const {
    if (table.is_uniform()) {
      for (int axis = 0; axis < 3; ++axis) found[axis].fill(table.at<V>({})[axis]);
      return;
    }
    const Columns<V> particles = particles_;
    for (int i = 0; i < count; ++i) {
      const Vec3<Real> value = table.at<V>(particles.position(first + i));
      for (int axis = 0; axis < 3; ++axis) found[axis][i] = value[axis];
    }
  }

  [[nodiscard]] Forces<V> forces(Push push, int i) const {
    const auto column = [&](const std::array<Batch<Real>, 3>& vector) {
      return make_vec<3>([&](int axis) { return push == Push::plain ? Real{0} : vector[axis][i]; });
    };
    return {make_vec<Dimensions>([&](int axis) { return field_[i * Node::kLanes + axis]; }),
            column(electric_), column(magnetic_)};
  }

  template <Push Kind>
  void run(i64 first, int count) {
    if (task_.tally != nullptr) tally<Kind>(first, count);
    if (!task_.advance) return;
    constexpr int kComponents = Kind == Push::plain ? Dimensions : 3;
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

  template <Push Kind>
  void tally(i64 first, int count) {
    static_assert(kBatch <= kMostTerms);
    const TallyRange range = task_.tally_range;
    PartialTally<Real> partial;
    for (int i = 0; i < count; ++i) {
      const Vec3<Real> velocity = dynamics_.half_step(Kind, particles_.velocity(first + i), forces(Kind, i));
      partial.add(velocity, dynamics_.square(Kind, velocity), range);
    }
    for (int sum = 0; sum < kTallySums; ++sum) {
      for (int k = 0; k < 2 * partial.kLimbs; ++k) total_.sums[sum].digits[k] += partial.sums[sum].digit(k);
    }
    total_.faults |= partial.faults;
  }

  const MoveTask& task_;
  const TypedDynamics<V> dynamics_;
  const Columns<V> particles_;
  Tally total_{};

  alignas(64) std::array<Real, kBatch * Node::kLanes> field_;
  alignas(64) std::array<Batch<Real>, 3> electric_;
  alignas(64) std::array<Batch<Real>, 3> magnetic_;
};

}  // namespace tonks::cpu
