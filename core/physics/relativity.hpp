// Special relativity in terms of u = γv, the momentum over the rest mass. With an
// `inverse_light_square`, 1/c², of 0, each formula is exactly Newton's.
#pragma once

#include "core/base/vec.hpp"

namespace tonks {

template <class Real>
TONKS_HOST_DEVICE Real lorentz_factor(const Vec3<Real>& u, Real inverse_light_square) {
  return std::sqrt(multiply_add(dot(u, u), inverse_light_square, Real{1}));
}

/// Twice the kinetic energy over the mass, 2(γ − 1)c², in a form that keeps its digits at low speeds.
template <class Real>
TONKS_HOST_DEVICE Real energy_square(const Vec3<Real>& u, Real inverse_light_square) {
  return 2 * dot(u, u) / (1 + lorentz_factor(u, inverse_light_square));
}

/// The |u| that has an `energy_square`.
TONKS_HOST_DEVICE double momentum_of(double square, double inverse_light_square) {
  return std::sqrt(square * (1 + square * inverse_light_square / 4));
}

/// The u of a particle that has `at_rest` in a frame that moves with `velocity`. No number from c up.
TONKS_HOST_DEVICE Vec3<double> lorentz_boost(const Vec3<double>& at_rest, const Vec3<double>& velocity,
                                             double inverse_light_square) {
  const double frame = 1 / std::sqrt(1 - dot(velocity, velocity) * inverse_light_square);
  const double along = frame * frame / (1 + frame) * dot(velocity, at_rest) * inverse_light_square;
  return (along + frame * lorentz_factor(at_rest, inverse_light_square)) * velocity + at_rest;
}

}  // namespace tonks
