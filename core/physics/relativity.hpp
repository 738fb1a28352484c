// Special relativity in terms of u = γv, the momentum divided by the rest mass. γ = √(1 + u²/c²).
// `inverse_c_squared` is 1/c². If it is 0, each formula reduces exactly to Newtonian mechanics.
#pragma once

#include "core/base/vec.hpp"

namespace tonks {

template <class Real>
TONKS_HOST_DEVICE Real lorentz_factor(const Vec3<Real>& u, Real inverse_c_squared) {
  return std::sqrt(multiply_add(dot(u, u), inverse_c_squared, Real{1}));
}

/// Twice the kinetic energy per mass: 2(γ − 1)c² = 2u²/(1 + γ). The second form has no cancellation at low
/// speeds.
template <class Real>
TONKS_HOST_DEVICE Real energy_square(const Vec3<Real>& u, Real inverse_c_squared) {
  return 2 * dot(u, u) / (1 + lorentz_factor(u, inverse_c_squared));
}

/// The inverse of `energy_square`: |u| = √(s·(1 + s/(4c²))), where s is `square`.
TONKS_HOST_DEVICE double momentum_of(double square, double inverse_c_squared) {
  return std::sqrt(square * (1 + square * inverse_c_squared / 4));
}

/// The Lorentz boost. A particle has u′ = `at_rest` in a frame that moves with the velocity V and has the
/// Lorentz factor Γ. Returns u in the laboratory frame:
///   u = u′ + (Γ²/(1 + Γ)·(V·u′)/c² + Γ·γ′)·V.
/// The result is not finite if |V| ≥ c.
TONKS_HOST_DEVICE Vec3<double> lorentz_boost(const Vec3<double>& at_rest, const Vec3<double>& velocity,
                                             double inverse_c_squared) {
  const double frame = 1 / std::sqrt(1 - dot(velocity, velocity) * inverse_c_squared);
  const double along = frame * frame / (1 + frame) * dot(velocity, at_rest) * inverse_c_squared;
  return (along + frame * lorentz_factor(at_rest, inverse_c_squared)) * velocity + at_rest;
}

}  // namespace tonks
