// The deflection of a pair of charged particles by many small Coulomb collisions.
//
// During the time Δt, partners of the density n turn the relative velocity g by the angle χ, with
//   ⟨cos χ⟩ = exp(−s),   s = 4π·Q²·ln Λ·n·Δt/(μ²·g³),   Q = q₁·q₂/(4πε₀).
// μ is the reduced mass (Nanbu, Phys. Rev. E 55, 4642). For small s, every distribution of χ with this mean
// gives the Landau operator (Bobylev and Nanbu, Phys. Rev. E 61, 4576).
#pragma once

#include "core/physics/scattering.hpp"

namespace tonks {

/// Q in J·m.
inline double coulomb_coupling(double first_charge, double second_charge) {
  return std::abs(first_charge * second_charge) / (4 * kPi * kEpsilon0);
}

/// ln Λ = ½·ln(1 + (b_max/b_min)²), and at least 2. `square` is ⟨g²⟩, and `plasma_square` is ωp₁² + ωp₂²,
/// where a species that collides with itself counts twice. b_max = √(⟨g²⟩/(3·(ωp₁² + ωp₂²))) is the Debye
/// length of the lighter species. b_min is the larger of Q/(μ·⟨g²⟩) and ħ/(2μ·√⟨g²⟩).
TONKS_HOST_DEVICE double coulomb_logarithm(double coupling, double reduced_mass, double square,
                                           double plasma_square) {
  const double closest = std::max(coupling / square, kReducedPlanck / (2 * std::sqrt(square))) / reduced_mass;
  return std::max(0.5 * std::log1p(square / (3 * plasma_square * closest * closest)), 2.0);
}

/// 1 − cos χ. While exp(−s) ≥ 1/3, cos χ equals its mean. For larger s, it has the probability density
/// (1 + 3·exp(−s)·cos χ)/2, which becomes isotropic.
template <class Real>
TONKS_HOST_DEVICE Real coulomb_versine(Real s, Real uniform) {
  if (s < Real(0.02)) return s * (1 - s / 2 * (1 - s * Real(1.0 / 3)));
  const Real mean = std::exp(-s);
  if (3 * mean >= 1) return 1 - mean;
  const Real term = 3 * mean + 4 * uniform - 2;
  return std::min(std::max(1 - term / (1 + std::sqrt(std::abs(1 + 3 * mean * term))), Real{0}), Real{2});
}

/// The change of a vector g with the length `speed` that is turned by χ, towards the azimuth 2π·turn.
template <class Real>
TONKS_HOST_DEVICE Vec3<Real> deflection(const Vec3<Real>& g, Real speed, Real versine, Real turn) {
  const auto [sine, cosine] = sine_and_cosine(turn);
  // The Householder reflection that maps the z axis onto the line of g maps (cos, sin, 0) across g.
  const Vec3<Real> normal{{g[0], g[1], g[2] + std::copysign(speed, g[2])}};
  const Real along = (g[0] * cosine + g[1] * sine) / std::abs(normal[2]);
  const Vec3<Real> across = multiply_add(-along, normal, Vec3<Real>{{speed * cosine, speed * sine, 0}});
  return multiply_add(std::sqrt(versine * (2 - versine)), across, -versine * g);
}

}  // namespace tonks
