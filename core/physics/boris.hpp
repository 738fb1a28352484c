// The Boris push (Birdsall and Langdon, chapters 4 and 15). It advances u = γv in three stages:
//   u⁻ = u(n − ½) + q·E(n)·dt/2m
//   u⁺ = u⁻ + (u⁻ + u⁻ × t) × 2t/(1 + t²)
//   u(n + ½) = u⁺ + q·E(n)·dt/2m
// This file has the rotation from u⁻ to u⁺. `turn` is the dimensionless vector t = q·B(n)·dt/(2mγ). The angle
// θ of the rotation satisfies tan(θ/2) = |t|.
#pragma once

#include "core/base/vec.hpp"

namespace tonks {

/// Rotates u about the magnetic field for one step. Conserves |u| to rounding error.
template <class Real>
TONKS_HOST_DEVICE Vec3<Real> boris_rotate(const Vec3<Real>& u, const Vec3<Real>& turn) {
  const Vec3<Real> halfway = u + cross(u, turn);
  return multiply_add(2 / (1 + dot(turn, turn)), cross(halfway, turn), u);
}

/// `boris_rotate` for a t along z.
template <class Real>
TONKS_HOST_DEVICE Vec<Real, 2> boris_rotate_in_plane(const Vec<Real, 2>& u, Real turn) {
  const auto crossed = [turn](const Vec<Real, 2>& v) { return Vec<Real, 2>{{v[1] * turn, -v[0] * turn}}; };
  return multiply_add(2 / (1 + turn * turn), crossed(u + crossed(u)), u);
}

/// The vector t for the angle θ/2: t/(1 + √(1 + t²)). Two such rotations equal the rotation of one step.
template <class Real>
TONKS_HOST_DEVICE Vec3<Real> half_rotation(const Vec3<Real>& turn) {
  return (1 / (1 + std::sqrt(1 + dot(turn, turn)))) * turn;
}

}  // namespace tonks
