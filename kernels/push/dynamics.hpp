// The gather, the push and the deposit for one particle. The tuned movers apply the same formulas to a
// window. They use the `gather` and `deposit` of this file, which access the whole grid, for out-of-tile
// particles.
//
// The time integration is the leapfrog scheme, with E(n) and B(n) taken at x(n):
//   v(n + ½) = v(n − ½) + (q·dt/m)·E(n),
//   x(n + 1) = x(n) + dt·v(n + ½).
// With external fields, the Boris push advances the velocity:
//   v⁻ = v(n − ½) + (q·dt/2m)·E(n),
//   v⁺ = v⁻ + 2·(v⁻ + v⁻ × t) × t/(1 + t²), with t = q·B(n)·dt/(2·m·γ),
//   v(n + ½) = v⁺ + (q·dt/2m)·E(n).
// In a relativistic run, the stored velocity is u = γ·v, and the γ in t is computed from u⁻. Otherwise γ = 1.
// For a sub-cycled species, dt is the interval between two pushes. On a round grid, RadialDrift moves the
// particle, and v(n + ½) is stored in the directions r and θ of x(n + 1).
#pragma once

#include <limits>

#include "core/physics/boris.hpp"
#include "core/physics/field_table.hpp"
#include "core/physics/leapfrog.hpp"
#include "core/physics/radial_drift.hpp"
#include "core/physics/relativity.hpp"
#include "core/physics/shape.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/particles/columns.hpp"

namespace tonks {

/// `plain` is the push without external fields. It does not change the velocity components along the axes
/// that the grid does not have.
enum class Push { plain, boris, relativistic };

/// In a set of surfaces, bit k stands for side k of the box, and this bit stands for the objects.
inline constexpr int kObjectsBit = 1 << 6;

/// The parameters of the push of one species, in the units of Scales. Here, a step is one push of the
/// species.
struct Dynamics {
  KernelVariant variant;
  Index3 cells{};
  Index3 period{};        ///< the size of Grid::mesh, which holds the field and the charge
  bool surfaces = false;  ///< whether the problem has surfaces, or the species can have dead slots
  const std::uint8_t* cell_flags = nullptr;  ///< see EmbeddedBoundary::cell_flags
  const void* field = nullptr;               ///< E(n); the components of a node are adjacent
  bool staggered = false;  ///< whether E is on the edges (energy-conserving scheme) and not on the nodes
  u64* charge = nullptr;   ///< the fixed-point charge of the species on each node
  u64 unit = 0;            ///< the fixed-point charge of a particle of Species::weight
  Push push = Push::plain;
  FieldTable electric;  ///< q·E·dt/2m of the external E
  FieldTable magnetic;  ///< q·B·dt/2m
  double impulse_per_field = 0;
  double inverse_c_squared = 0;
  std::array<double, 3> counts_per_velocity{};
  /// The set of surfaces whose sources have emitted this species so far. See SurfaceLayer.
  int emitters = 0;
  Geometry geometry = Geometry::cartesian;
  double inner_radius = 0;  ///< divided by the distance that a unit of velocity covers in one push

  [[nodiscard]] TONKS_HOST_DEVICE bool is_round() const { return geometry != Geometry::cartesian; }

  /// The number of velocity components that a push can change. Those along the axes of the grid always count.
  [[nodiscard]] int changed_components() const {
    const bool along_z = ((electric.components >> 2) | (magnetic.components & 3)) != 0;
    return push == Push::plain               ? variant.dimensions
           : push == Push::boris && !along_z ? std::max(variant.dimensions, 2)
                                             : 3;
  }
  /// Whether the push is the plain leapfrog push, with E on the nodes.
  [[nodiscard]] bool is_plain() const { return push == Push::plain && !staggered; }
};

/// The result of a drift on a round grid.
template <class V>
struct RoundStep {
  Vec3<typename V::Real> rate;      ///< the changes of r and z in one push, as velocities
  Vec3<typename V::Real> velocity;  ///< in the directions of the new position
  typename V::Real reach;           ///< the path stays within this radial distance of its end
  bool dips;                        ///< whether the path may come closer to the axis than the inner wall
};

/// The fields at a particle. The plain push reads only `field`, the E of the field solver.
template <class V>
struct Forces {
  typename V::Field field;
  Vec3<typename V::Real> electric;
  Vec3<typename V::Real> magnetic;
};

/// Dynamics, converted to the types of a variant. The functions take the kind of push as an argument. If a
/// loop passes a constant, the compiler removes the branch.
template <class V>
struct TypedDynamics {
  using Real = typename V::Real;
  using Word = typename V::Word;
  static constexpr int kDimensions = V::kDimensions;

  Index3 cells;
  Index3 period;
  const std::uint8_t* cell_flags;
  const typename V::Field* field;
  u64* charge;
  Word unit;
  Real impulse_per_field;
  Real inverse_c_squared;
  Vec3<Real> counts_per_velocity;
  FieldTable electric;
  FieldTable magnetic;
  Vec3<Word> walled;  ///< the top bit is set for an axis with walls
  Vec3<Real>
      longest_step;  ///< just below half the box along an axis with walls, in counts; otherwise infinite
  Real spherical;    ///< see RadialDrift
  Real inner_radius;
  Real radius_per_count;

  explicit TypedDynamics(const Dynamics& dynamics)
      : cells(dynamics.cells),
        period(dynamics.period),
        cell_flags(dynamics.cell_flags),
        field(static_cast<const typename V::Field*>(dynamics.field)),
        charge(dynamics.charge),
        unit(static_cast<Word>(dynamics.unit)),
        impulse_per_field(static_cast<Real>(dynamics.impulse_per_field)),
        inverse_c_squared(static_cast<Real>(dynamics.inverse_c_squared)),
        counts_per_velocity(
            make_vec<3>([&](int axis) { return static_cast<Real>(dynamics.counts_per_velocity[axis]); })),
        electric(dynamics.electric),
        magnetic(dynamics.magnetic),
        walled(make_vec<3>(
            [&](int axis) { return period[axis] > cells[axis] ? Word{1} << (8 * sizeof(Word) - 1) : 0; })),
        longest_step(make_vec<3>([&](int axis) {
          return walled[axis] != 0 ? std::nextafter(kCountsPerBox<Real> / 2, Real{0})
                                   : std::numeric_limits<Real>::infinity();
        })),
        spherical(dynamics.geometry == Geometry::spherical ? 1 : 0),
        inner_radius(static_cast<Real>(dynamics.inner_radius)),
        radius_per_count(static_cast<Real>(1 / dynamics.counts_per_velocity[0])) {}

  [[nodiscard]] TONKS_HOST_DEVICE CellPosition<V> place(const typename V::Position& position) const {
    return locate<V>(position, cells, period);
  }

  /// Whether a push may have crossed a wall. The fixed-point position wraps around when it crosses a wall. A
  /// displacement of half the box or more is too long for this test, and also gives true.
  [[nodiscard]] TONKS_HOST_DEVICE bool passes_wall(const typename V::Position& from,
                                                   const typename V::Position& to,
                                                   const Vec3<Real>& velocity) const {
    Word wraps = 0;
    bool leaps = false;
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      // The displacement points away from the middle of the box, and the new position is in the other half.
      wraps |= (from[axis] ^ (to[axis] - from[axis])) & (from[axis] ^ to[axis]) & walled[axis];
      leaps |= std::abs(velocity[axis] * counts_per_velocity[axis]) > longest_step[axis];
    }
    return leaps || wraps != 0;
  }

  /// Whether a push may have hit an object.
  [[nodiscard]] TONKS_HOST_DEVICE bool nears_object(const typename V::Position& to,
                                                    const Vec3<Real>& velocity) const {
    if (cell_flags == nullptr) return false;
    Index3 cell{};
    bool leaps = false;
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      cell[axis] = static_cast<int>(multiply_high(static_cast<Word>(cells[axis]), to[axis]));
      leaps =
          leaps || std::abs(velocity[axis] * counts_per_velocity[axis]) * static_cast<Real>(cells[axis]) >=
                       kCountsPerBox<Real>;
    }
    return leaps || cell_flags[Extent{cells}.index(cell)] != 0;
  }

  [[nodiscard]] TONKS_HOST_DEVICE typename V::Field gather(bool staggered,
                                                           const CellPosition<V>& place) const {
    const auto read = [this](int node) { return field[node]; };
    return gather_field<V>(staggered, place, GridOffsets<V>{place.cell, period}, read, 0);
  }

  TONKS_HOST_DEVICE void deposit(const CellPosition<V>& place, u64 sign = 1) const {
    const auto add = [&](int node, Word charge_part) { atomic_add(charge[node], sign * charge_part); };
    scatter_charge<V>(unit, Weights<V>(place.fraction), GridOffsets<V>{place.cell, period}, add, 0);
  }

  /// `deposit` for a particle with its own weight.
  TONKS_HOST_DEVICE void deposit_weight(const CellPosition<V>& place, Real weight) const {
    const auto add = [&](int node, u64 charge_part) { atomic_add(charge[node], charge_part); };
    scatter_weight<V>(weight, Weights<V>(place.fraction), GridOffsets<V>{place.cell, period}, add, 0);
  }

  [[nodiscard]] TONKS_HOST_DEVICE Forces<V> forces(Push push, const typename V::Position& position,
                                                   const typename V::Field& local) const {
    if (push == Push::plain) return {local, {}, {}};
    return {local, electric.at<V>(position), magnetic.at<V>(position)};
  }

  /// Advances v(n − ½) to v(n).
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> half_step(Push push, Vec3<Real> velocity,
                                                       const Forces<V>& forces) const {
    if (push == Push::plain) return plain_half_step(velocity, forces, impulse_per_field);
    velocity = velocity + impulse(forces);
    return boris_rotate(velocity, half_rotation(divide_by_gamma(push, forces.magnetic, velocity)));
  }

  /// The inverse of `half_step`: takes v(n) back to v(n − ½).
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> half_step_back(Push push, const Vec3<Real>& velocity,
                                                            const Forces<V>& forces) const {
    if (push == Push::plain) return plain_half_step(velocity, forces, -impulse_per_field);
    const Vec3<Real> turn = Real{-1} * half_rotation(divide_by_gamma(push, forces.magnetic, velocity));
    return multiply_add(Real{-1}, impulse(forces), boris_rotate(velocity, turn));
  }

  /// Advances x(n) and v(n − ½) to x(n + 1) and v(n + ½).
  TONKS_HOST_DEVICE void advance(Push push, typename V::Position& position, Vec3<Real>& velocity,
                                 const Forces<V>& forces) const {
    accelerate(push, velocity, forces);
    position = drifted(position, rate(push, velocity));
  }

  /// Advances v(n − ½) to v(n + ½).
  TONKS_HOST_DEVICE void accelerate(Push push, Vec3<Real>& velocity, const Forces<V>& forces) const {
    if (push == Push::plain) {
      TONKS_UNROLL
      for (int axis = 0; axis < kDimensions; ++axis) {
        velocity[axis] = kick(velocity[axis], forces.field[axis], impulse_per_field);
      }
    } else {
      const Vec3<Real> half = impulse(forces);
      velocity = velocity + half;
      velocity = boris_rotate(velocity, divide_by_gamma(push, forces.magnetic, velocity)) + half;
    }
  }

  /// The Boris push for a B along z and an E in the x–y plane. It gives the bits of `forces` and `advance`,
  /// and leaves vz alone.
  TONKS_HOST_DEVICE void advance_in_plane(typename V::Position& position, Vec3<Real>& velocity,
                                          const typename V::Field& local) const {
    const Vec3<Real> half = impulse({local, electric.at<V, 3>(position), {}});
    const Real turn = magnetic.at<V, 4>(position)[2];
    const Vec<Real, 2> rotated =
        boris_rotate_in_plane<Real>({{velocity[0] + half[0], velocity[1] + half[1]}}, turn);
    velocity[0] = rotated[0] + half[0];
    velocity[1] = rotated[1] + half[1];
    position = drifted(position, velocity);
  }

  /// dx/dt. In a relativistic run, dx/dt = u/γ, where u is the stored velocity.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> rate(Push push, const Vec3<Real>& velocity) const {
    return divide_by_gamma(push, velocity, velocity);
  }

  [[nodiscard]] TONKS_HOST_DEVICE typename V::Position drifted(typename V::Position position,
                                                               const Vec3<Real>& rate) const {
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      position[axis] = drift(position[axis], rate[axis], counts_per_velocity[axis]);
    }
    return position;
  }

  /// The drift from x(n) with v(n + ½) on a round grid.
  [[nodiscard]] TONKS_HOST_DEVICE RoundStep<V> round_step(Push push, const typename V::Position& position,
                                                          const Vec3<Real>& velocity) const {
    const Vec3<Real> path = rate(push, velocity);
    const Real height = static_cast<Real>(position[0]) * radius_per_count;
    const RadialDrift<Real> flight(height + inner_radius, path, spherical);
    return {{{flight.shift, path[1], 0}},
            flight.rotated(velocity),
            std::max(std::abs(flight.shift), flight.bend),
            height + path[0] < 0};
  }

  /// Moves a particle that has v(n + ½) from x(n) to x(n + 1). Returns false, and changes nothing, if the
  /// particle is a boundary candidate.
  TONKS_HOST_DEVICE bool try_drift(Push push, bool round, typename V::Position& position,
                                   Vec3<Real>& velocity) const {
    if constexpr (kDimensions < 3) {
      if (round) {
        const RoundStep<V> step = round_step(push, position, velocity);
        const typename V::Position to = drifted(position, step.rate);
        if (step.dips || passes_wall(position, to, step.rate) ||
            nears_object(to, {{step.reach, step.rate[1], 0}}))
          return false;
        position = to;
        velocity = step.velocity;
        return true;
      }
    }
    const typename V::Position to = drifted(position, rate(push, velocity));
    if (passes_wall(position, to, velocity) || nears_object(to, velocity)) return false;
    position = to;
    return true;
  }

  /// 2·(kinetic energy)/m. This is v², or 2·(γ − 1)·c² in a relativistic run.
  [[nodiscard]] TONKS_HOST_DEVICE Real square(Push push, const Vec3<Real>& velocity) const {
    return push == Push::relativistic ? energy_square(velocity, inverse_c_squared) : dot(velocity, velocity);
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE static Vec3<Real> plain_half_step(Vec3<Real> velocity,
                                                                    const Forces<V>& forces, Real per_field) {
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      velocity[axis] = half_kick(velocity[axis], forces.field[axis], per_field);
    }
    return velocity;
  }

  /// q·E·dt/2m, where E is the sum of the solver's field and the external field.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> impulse(const Forces<V>& forces) const {
    return plain_half_step(forces.electric, forces, impulse_per_field);
  }

  /// vector/γ(u). In a Newtonian run, γ = 1.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> divide_by_gamma(Push push, const Vec3<Real>& vector,
                                                             const Vec3<Real>& u) const {
    return push == Push::relativistic ? (1 / lorentz_factor(u, inverse_c_squared)) * vector : vector;
  }
};

}  // namespace tonks
