// How one species feels the field and feeds the charge, particle by particle and through the whole
// grid. The tiled movers use the same functions on a window, and these for strays.
#pragma once

#include "core/physics/leapfrog.hpp"
#include "core/physics/shape.hpp"
#include "core/views.hpp"
#include "kernels/atomic.hpp"
#include "kernels/device.hpp"

namespace tonks {

/// In the units of Scales.
struct Dynamics {
  Method method;
  Index3 cells{};
  const void* field = nullptr;  ///< E, the components of a node together
  u64* charge = nullptr;        ///< the species' shares on each node
  u64 unit = 0;                 ///< the shares of one particle add up to this
  double impulse_per_field = 0;
  std::array<double, 3> counts_per_velocity{};
};

/// Dynamics in the types of a variant.
template <class V>
struct TypedDynamics {
  using Real = typename V::Real;
  using Word = typename V::Word;
  static constexpr int kDimensions = V::kDimensions;

  Index3 cells;
  const typename V::Field* field;
  u64* charge;
  Word unit;
  Real impulse_per_field;
  Vec3<Real> counts_per_velocity;

  explicit TypedDynamics(const Dynamics& dynamics)
      : cells(dynamics.cells),
        field(static_cast<const typename V::Field*>(dynamics.field)),
        charge(dynamics.charge),
        unit(static_cast<Word>(dynamics.unit)),
        impulse_per_field(static_cast<Real>(dynamics.impulse_per_field)),
        counts_per_velocity(
            make_vec<3>([&](int axis) { return static_cast<Real>(dynamics.counts_per_velocity[axis]); })) {}

  [[nodiscard]] TONKS_HOST_DEVICE typename V::Field gather(const Place<V>& place) const {
    const auto read = [this](int node) { return field[node]; };
    return interpolate<V>(Weights<V>(place.fraction), GridOffsets<V>{place.cell, cells}, read, 0);
  }

  TONKS_HOST_DEVICE void deposit(const Place<V>& place) const {
    const auto add = [this](int node, Word share) { atomic_add(charge[node], share); };
    share_out<V>(unit, Weights<V>(place.fraction), GridOffsets<V>{place.cell, cells}, add, 0);
  }

  /// v(n − ½) to v(n) for a direction of 1, and back for −1.
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> half_step(Vec3<Real> velocity, const typename V::Field& local,
                                                       Real direction) const {
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      velocity[axis] = half_kick(velocity[axis], local[axis], direction * impulse_per_field);
    }
    return velocity;
  }

  /// x(n) and v(n − ½) to x(n + 1) and v(n + ½). Velocities across the grid are not touched.
  TONKS_HOST_DEVICE void advance(typename V::Position& position, Vec3<Real>& velocity,
                                 const typename V::Field& local) const {
    TONKS_UNROLL
    for (int axis = 0; axis < kDimensions; ++axis) {
      velocity[axis] = kick(velocity[axis], local[axis], impulse_per_field);
      position[axis] = drift(position[axis], velocity[axis], counts_per_velocity[axis]);
    }
  }
};

/// A ParticleView in the types of a variant.
template <class V>
struct Columns {
  using Real = typename V::Real;
  Vec<typename V::Word*, V::kDimensions> positions;
  Vec3<Real*> velocities;

  explicit Columns(const ParticleView& view)
      : positions(make_vec<V::kDimensions>(
            [&](int axis) { return static_cast<typename V::Word*>(view.positions[axis]); })),
        velocities(make_vec<3>([&](int axis) { return static_cast<Real*>(view.velocities[axis]); })) {}

  [[nodiscard]] TONKS_HOST_DEVICE typename V::Position position(i64 i) const {
    return make_vec<V::kDimensions>([&](int axis) { return positions[axis][i]; });
  }

  /// The first `Components` components; the others are 0.
  template <int Components = 3>
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> velocity(i64 i) const {
    return make_vec<3>([&](int axis) { return axis < Components ? velocities[axis][i] : Real{0}; });
  }

  template <int Components = 3>
  TONKS_HOST_DEVICE void store(i64 i, const typename V::Position& position,
                               const Vec3<Real>& velocity) const {
    TONKS_UNROLL
    for (int axis = 0; axis < V::kDimensions; ++axis) positions[axis][i] = position[axis];
    TONKS_UNROLL
    for (int axis = 0; axis < Components; ++axis) velocities[axis][i] = velocity[axis];
  }
};

}  // namespace tonks
