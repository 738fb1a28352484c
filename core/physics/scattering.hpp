// The directions and velocities of Monte Carlo collisions. Each `uniform` is a random number in (0, 1).
#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/constants.hpp"
#include "core/base/vec.hpp"

namespace tonks {

/// The sine and the cosine of 2π·turn.
template <class Real>
TONKS_HOST_DEVICE std::array<Real, 2> sine_and_cosine(Real turn) {
#ifdef __CUDA_ARCH__
  std::array<Real, 2> both;
  sincospi(2 * turn, &both[0], &both[1]);
  return both;
#else
  return {std::sin(static_cast<Real>(2 * kPi) * turn), std::cos(static_cast<Real>(2 * kPi) * turn)};
#endif
}

/// sin ϕ and cos ϕ of the azimuthal angle ϕ.
using Azimuth = std::array<double, 2>;

/// The unit vector (sin χ·cos ϕ, sin χ·sin ϕ, cos χ), where `cosine` is cos χ of the polar angle χ.
TONKS_HOST_DEVICE Vec3<double> direction(double cosine, const Azimuth& azimuth) {
  const double sine = std::sqrt((1 - cosine) * (1 + cosine));
  return {{sine * azimuth[1], sine * azimuth[0], cosine}};
}

/// Transforms a vector into the laboratory frame from an orthonormal frame whose z axis is the unit vector
/// `axis`.
TONKS_HOST_DEVICE Vec3<double> about(const Vec3<double>& axis, const Vec3<double>& vector) {
  // A Householder reflection maps z to +axis or to −axis. Choosing the one that is further from z avoids
  // cancellation.
  const double sign = axis[2] < 0 ? -1 : 1;
  const Vec3<double> normal{{axis[0], axis[1], axis[2] + sign}};
  return -sign * multiply_add(-dot(normal, vector) / (1 + sign * axis[2]), normal, vector);
}

/// cos χ of an electron that leaves a collision with a free electron at rest. χ is measured from the
/// direction of the projectile. The electron has the fraction `part` of the kinetic energy T. Energy and
/// momentum are conserved if
///   cos²χ = part·(1 + k)/(1 + part·k),   with k = T/(2mc²).
/// In Newtonian mechanics, k = 0.
TONKS_HOST_DEVICE double binary_cosine(double part, double k) {
  if (k == 0) return std::sqrt(part);
  return std::sqrt(std::min(part * (1 + k) / (1 + part * k), 1.0));
}

/// cos χ in the model of Okhrimovskyy, Bogaerts and Gijbels (Phys. Rev. E 65, 037402), whose differential
/// cross section is proportional to 1/(1 − ξ·cos χ)², with −1 < ξ < 1.
TONKS_HOST_DEVICE double okhrimovskyy_cosine(double xi, double uniform) {
  return std::max(1 - 2 * uniform * (1 - xi) / (1 + xi * (1 - 2 * uniform)), -1.0);
}

/// The mean of 1 − cos χ in this model, which is σ_m/σ.
inline double okhrimovskyy_transfer(double xi) {
  if (std::abs(xi) < 1e-3) return 1 - 2 * xi / 3;
  return (1 - xi) * ((1 + xi) * std::atanh(xi) - xi) / (xi * xi);
}

/// The Box–Muller method: √(−2·ln u₁)·(cos 2πu₂, sin 2πu₂) are two independent normal numbers. Returns a
/// velocity from a Maxwellian, in thermal speeds. Single precision is sufficient for a random sample.
TONKS_HOST_DEVICE Vec3<float> maxwellian_velocity(const std::array<double, 4>& uniform) {
  const auto radius = [&](int k) { return std::sqrt(-2 * std::log(static_cast<float>(uniform[k]))); };
  const auto [sine, cosine] = sine_and_cosine(static_cast<float>(uniform[1]));
  return {
      {radius(0) * cosine, radius(0) * sine, radius(2) * sine_and_cosine(static_cast<float>(uniform[3]))[1]}};
}

}  // namespace tonks
