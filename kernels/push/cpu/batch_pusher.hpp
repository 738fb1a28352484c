// The part of the CPU mover that does not depend on the shape function. From the field at the particles of a
// batch, it computes their new velocities and positions.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/push/cpu/table_reader.hpp"
#include "kernels/push/mover.hpp"

namespace tonks::cpu {

template <class Real, int Dimensions, class Isa>
class BatchPusher {
  using V = Variant<Real, Dimensions, 1>;
  using Word = typename V::Word;
  using Signed = std::make_signed_t<Word>;

 public:
  using Node = Lanes<Real, Dimensions>;

  explicit BatchPusher(const PushTask& task)
      : task_(task), dynamics_(task.dynamics), particles_(task.particles) {
    present_.fill(~Word{0});
  }

  void set_field(i64 i, const Node& field) { std::memcpy(&field_[i * Node::kLanes], &field, sizeof field); }

  /// Takes the velocity sums, or `centred` for the moments, if they are due. Advances the particles if
  /// PushTask::advance is true.
  void operator()(i64 first, int count) {
    const Push kind = task_.dynamics.push;
    if (kind == Push::plain) return run<Push::plain>(first, count);
    if (!looked_up_ || !dynamics_.electric.is_uniform()) look_up(dynamics_.electric, first, count, electric_);
    if (!looked_up_ || !dynamics_.magnetic.is_uniform()) look_up(dynamics_.magnetic, first, count, magnetic_);
    looked_up_ = true;
    if (kind == Push::boris) return run<Push::boris>(first, count);
    run<Push::relativistic>(first, count);
  }

  /// A mask for each particle of the batch. All bits are set if the particle must be deposited. The mask is 0
  /// for a dead slot or a boundary candidate.
  [[nodiscard]] const Batch<Word>& present() const { return present_; }

  /// dx/dt at time n.
  [[nodiscard]] const BatchVectors<double>& centred() const { return centred_; }

  void report() {
    if (task_.velocity_sums == nullptr) return;
    for (int word = 0; word < VelocitySums::kWords; ++word)
      atomic_add(task_.velocity_sums->word(word), total_.word(word));
  }

 private:
  static constexpr Word kUnsure = 1;  ///< in `present_`: `list_boundary_candidates` must complete the push

  static constexpr Batch<Real> kOnes = [] {
    Batch<Real> ones{};
    ones.fill(1);
    return ones;
  }();

  static Word mask(bool all) { return all ? ~Word{0} : 0; }

  // Each loop uses local copies of the members. No store can alias a local copy, so the loop can vectorise.

  template <Push Kind>
  void advance(i64 first, int count) {
    constexpr int kComponents = std::max(Dimensions, Kind == Push::plain ? 0 : 3);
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

  /// Advances the particles whose displacement is less than half the box and crosses no wall. These particles
  /// do not need the general conversion in `drift`. The other particles keep their positions, and are marked
  /// kUnsure unless they are dead. Returns whether any particle is marked.
  template <Push Kind>
  bool advance_among_surfaces(i64 first, int count) {
    constexpr int kComponents = std::max(Dimensions, Kind == Push::plain ? 0 : 3);
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const auto walled =
        make_vec<Dimensions>([&](int axis) { return mask(dynamics.period[axis] > dynamics.cells[axis]); });
    Word any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      auto position = particles.position(first + i);
      auto velocity = particles.template velocity<kComponents>(first + i);
      const Word empty = mask(is_dead(velocity[0]));
      dynamics.accelerate(Kind, velocity, forces(Kind, i));
      const Vec3<Real> rate = dynamics.rate(Kind, velocity);
      Word held = 0;  // the top bit is set if the particle keeps its position
      const auto steps = make_vec<Dimensions>([&](int axis) {
        const Real per_velocity = dynamics.counts_per_velocity[axis];
        const Word is_short = mask(std::abs(velocity[axis] * per_velocity) < kCountsPerBox<Real> / 2);
        const Word step = static_cast<Signed>(
            std::rint(std::bit_cast<Real>(std::bit_cast<Word>(rate[axis] * per_velocity) & is_short)));
        const Word from = position[axis];
        // A short displacement crosses a wall if it points away from the middle of the box, and the wrapped
        // position is in the other half of the box.
        held |= ~is_short | ((from ^ step) & (from ^ (from + step)) & walled[axis]);
        return step;
      });
      held = static_cast<Signed>(held) >> (8 * sizeof(Word) - 1);
      const Word unsure = held & ~empty & kUnsure;
      any |= unsure;
      present_[i] = ~held | unsure;
      velocity[0] = std::bit_cast<Real>(std::bit_cast<Word>(velocity[0]) | empty);
      TONKS_UNROLL
      for (int axis = 0; axis < Dimensions; ++axis) position[axis] += steps[axis] & ~held;
      particles.template store<kComponents>(first + i, position, velocity);
    }
    return any != 0;
  }

  /// `advance_among_surfaces` for a round grid.
  template <Push Kind>
  bool advance_round(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    const bool has_objects = dynamics.cell_flags != nullptr;
    const auto longest = make_vec<Dimensions>([&](int axis) {
      return Real{0.49} * kCountsPerBox<Real> *
             (has_objects ? 2 / static_cast<Real>(dynamics.cells[axis]) : 1);
    });
    Word any = 0;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      auto position = particles.position(first + i);
      auto velocity = particles.velocity(first + i);
      const Word empty = mask(is_dead(velocity[0]));
      dynamics.accelerate(Kind, velocity, forces(Kind, i));
      const RoundStep<V> round = dynamics.round_step(Kind, position, velocity);
      Word held = mask(round.dips);
      const auto steps = make_vec<Dimensions>([&](int axis) {
        const Real per_velocity = dynamics.counts_per_velocity[axis];
        const Word is_short =
            mask(std::abs((axis == 0 ? round.reach : round.rate[axis]) * per_velocity) < longest[axis]);
        const Word step = static_cast<Signed>(
            std::rint(std::bit_cast<Real>(std::bit_cast<Word>(round.rate[axis] * per_velocity) & is_short)));
        const Word from = before_[axis][i] = position[axis];
        held |= ~is_short | ((from ^ step) & (from ^ (from + step)) & dynamics.walled[axis]);
        return step;
      });
      held = (static_cast<Signed>(held) >> (8 * sizeof(Word) - 1)) | empty;
      const Word unsure = held & ~empty & kUnsure;
      any |= unsure;
      present_[i] = ~held | unsure;
      TONKS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        unrotated_[axis][i] = velocity[axis];
        velocity[axis] =
            std::bit_cast<Real>(std::bit_cast<Word>(round.velocity[axis]) | (axis == 0 ? empty : 0));
        if (axis < Dimensions) position[axis] += steps[axis] & ~held;
      }
      particles.store(first + i, position, velocity);
    }
    return any != 0;
  }

  /// The first particle from `i` on that may have hit a surface, or `count` if there is none.
  [[nodiscard]] int next_in_doubt(int i, int count) const {
    if (dynamics_.cell_flags != nullptr) return i;
    // The other words are 0 or have all bits set. So only a word that equals kUnsure contains this byte.
    const auto* start = reinterpret_cast<const char*>(present_.data());
    const auto* found =
        static_cast<const char*>(std::memchr(start + i * sizeof(Word), kUnsure, (count - i) * sizeof(Word)));
    return found != nullptr ? static_cast<int>((found - start) / sizeof(Word)) : count;
  }

  /// Lists the boundary candidates, and returns them to x(n). Completes the long displacements that cannot
  /// hit a surface.
  void list_boundary_candidates(i64 first, int count) {
    for (int i = next_in_doubt(0, count); i < count; i = next_in_doubt(i + 1, count)) {
      if (present_[i] == 0) continue;
      const bool moved = present_[i] != kUnsure;
      auto position = particles_.position(first + i);
      Vec3<Real> velocity = particles_.velocity(first + i);
      const bool round = task_.dynamics.is_round();
      // On a round grid, a particle that has moved has not leapt over a cell.
      if (moved && !dynamics_.nears_object(position, round ? Vec3<Real>{} : velocity)) continue;
      if (round) {
        position = make_vec<Dimensions>([&](int axis) { return before_[axis][i]; });
        velocity = make_vec<3>([&](int axis) { return unrotated_[axis][i]; });
      } else if (moved) {
        position = dynamics_.drifted(position, Real{-1} * dynamics_.rate(task_.dynamics.push, velocity));
      }
      const bool leaves = !dynamics_.try_drift(task_.dynamics.push, round, position, velocity);
      particles_.store(first + i, position, velocity);
      present_[i] = mask(!leaves);
      if (leaves)
        task_.boundary_candidates[atomic_add(*task_.boundary_candidate_count, 1)] =
            static_cast<u32>(first + i);
    }
  }

  void look_up(const FieldTable table, i64 first, int count, std::array<Batch<Real>, 3>& found) const {
    if (table.is_uniform()) {
      for (int axis = 0; axis < 3; ++axis) found[axis].fill(table.at<V>({})[axis]);
      return;
    }
    std::array<const Word*, 3> positions{};
    for (int axis = 0; axis < Dimensions; ++axis) positions[axis] = particles_.positions[axis] + first;
    read_table<Real, Isa>(table, positions, count, found);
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
    if (task_.velocity_sums != nullptr) velocity_sums<Kind>(first, count);
    if (task_.moments.count > 0) take_centred<Kind>(first, count);
    if (!task_.advance) return;
    if (!task_.dynamics.surfaces) return advance<Kind>(first, count);
    bool has_unsure = false;
    if constexpr (Dimensions < 3) {
      if (task_.dynamics.is_round()) has_unsure = advance_round<Kind>(first, count);
    }
    if (!task_.dynamics.is_round()) has_unsure = advance_among_surfaces<Kind>(first, count);
    if (has_unsure || dynamics_.cell_flags != nullptr) list_boundary_candidates(first, count);
  }

  template <Push Kind>
  void take_centred(i64 first, int count) {
    const Columns<V> particles = particles_;
    const TypedDynamics<V> dynamics = dynamics_;
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Vec3<Real> stored = particles.velocity(first + i);
      const Vec3<Real> rate = dynamics.rate(Kind, dynamics.half_step(Kind, stored, forces(Kind, i)));
      present_[i] = mask(!is_dead(stored[0]));
      TONKS_UNROLL
      for (int axis = 0; axis < 3; ++axis) centred_[axis][i] = rate[axis];
    }
  }

  template <Push Kind>
  void velocity_sums(i64 first, int count) {
    static_assert(kBatch <= kMaxTerms);
    const VelocitySumRange range = task_.sum_range;
    PartialVelocitySums<Real> partial;
    const Real* weights = particles_.weights != nullptr ? particles_.weights + first : kOnes.data();
    for (int i = 0; i < count; ++i) {
      const Vec3<Real> stored = particles_.velocity(first + i);
      const Vec3<Real> centred = dynamics_.half_step(Kind, stored, forces(Kind, i));
      const Vec3<Real> velocity =
          make_vec<3>([&](int axis) { return is_dead(stored[0]) ? Real{0} : centred[axis]; });
      partial.count += is_dead(stored[0]) ? 0 : 1;
      partial.add(velocity, dynamics_.square(Kind, velocity), range, weights[i]);
    }
    for (int sum = 0; sum < kVelocitySums; ++sum) {
      for (int k = 0; k < 2 * partial.kLimbs; ++k) total_.sums[sum].digits[k] += partial.sums[sum].digit(k);
    }
    total_.count += partial.count;
    total_.faults |= partial.faults;
  }

  const PushTask& task_;
  const TypedDynamics<V> dynamics_;
  const Columns<V> particles_;
  VelocitySums total_{};
  /// Whether the uniform external fields are stored, which then serve all batches.
  bool looked_up_ = false;

  alignas(64) std::array<Real, kBatch * Node::kLanes> field_;
  alignas(64) std::array<Batch<Real>, 3> electric_;
  alignas(64) std::array<Batch<Real>, 3> magnetic_;

  alignas(64) BatchVectors<double> centred_;
  alignas(64) Batch<Word> present_;
  /// x(n) and v(n + ½) before the drift on a round grid, which cannot be undone exactly.
  alignas(64) std::array<Batch<Word>, Dimensions> before_;
  alignas(64) BatchVectors<Real> unrotated_;
};

}  // namespace tonks::cpu
