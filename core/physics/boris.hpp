// The Boris push: half a kick, a turn about the magnetic field, and the other half kick. It acts on
// u = γv. `turn` is qB·dt/2mγ, the tangent of half the angle.
#pragma once

#include "core/base/vec.hpp"

namespace tonks {

/// Turns u for one step. Keeps |u| to rounding.
template <class Real>
TONKS_HOST_DEVICE Vec3<Real> boris_rotate(const Vec3<Real>& u, const Vec3<Real>& turn) {
  const Vec3<Real> halfway = u + cross(u, turn);
  return multiply_add(2 / (1 + dot(turn, turn)), cross(halfway, turn), u);
}

/// The `turn` of exactly half the angle, so that two half steps are one step.
template <class Real>
TONKS_HOST_DEVICE Vec3<Real> half_turn(const Vec3<Real>& turn) {
  return (1 / (1 + std::sqrt(1 + dot(turn, turn)))) * turn;
}

}  // namespace tonks
