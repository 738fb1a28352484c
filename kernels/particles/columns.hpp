#pragma once

#include "kernels/particles/particle_view.hpp"
#include "kernels/particles/variant.hpp"

namespace tonks {

/// A ParticleView, converted to the types of a variant.
template <class V>
struct Columns {
  using Real = typename V::Real;
  Vec<typename V::Word*, V::kDimensions> positions;
  Vec3<Real*> velocities;
  const Real* weights;  ///< null if all particles have the same weight

  explicit Columns(const ParticleView& view)
      : positions(make_vec<V::kDimensions>(
            [&](int axis) { return static_cast<typename V::Word*>(view.column(position_attribute(axis))); })),
        velocities(
            make_vec<3>([&](int axis) { return static_cast<Real*>(view.column(velocity_attribute(axis))); })),
        weights(static_cast<const Real*>(view.column(Attribute::weight))) {}

  [[nodiscard]] TONKS_HOST_DEVICE Real weight(i64 i) const { return weights != nullptr ? weights[i] : 1; }

  [[nodiscard]] TONKS_HOST_DEVICE typename V::Position position(i64 i) const {
    return make_vec<V::kDimensions>([&](int axis) { return positions[axis][i]; });
  }

  /// Reads the first `Components` components. The other components are 0.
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
