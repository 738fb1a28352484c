// The velocities and the yields of particles that a surface emits.
#pragma once

#include <cmath>
#include <numbers>

#include "core/base/constants.hpp"
#include "core/base/vec.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/scattering.hpp"

namespace tonks {

/// Inverse transform sampling of the flux of a drifting Maxwellian through a plane. The normal speed v > 0
/// and the drift d are in thermal speeds. The flux distribution is v·exp(−(v − d)²/2).
/// The flux above the speed v is
///   Γ(v) = exp(−(v − d)²/2) + d·√(π/2)·erfc((v − d)/√2).
/// Returns the v for which Γ(v) = u·Γ(0). For d = 0, this is v = √(−2·ln u).
TONKS_HOST_DEVICE double flux_quantile(double u, double drift) {
  const double at_rest = std::sqrt(-2 * std::log(u));
  if (drift == 0) return at_rest;
  const auto peak = [=](double v) { return std::exp(-0.5 * (v - drift) * (v - drift)); };
  const auto above = [&](double v) {
    return peak(v) + drift * std::sqrt(kPi / 2) * std::erfc((v - drift) / std::numbers::sqrt2);
  };
  // Newton's method for ln Γ. This function is concave, so an iteration from above the root cannot overshoot.
  const double wanted = u * above(0);
  double v = std::max(drift, 0.0) + at_rest;
  for (int round = 0; round < 60; ++round) {
    const double tail = above(v);
    const double step = std::log(tail / wanted) * tail / (v * peak(v));
    v += step;
    if (std::abs(step) < 1e-8) break;
  }
  return std::max(v, 0.0);
}

/// Samples the velocity of a particle that a drifting Maxwellian sends through a surface. The component along
/// the unit `normal` follows the flux distribution. The tangential components follow the Maxwellian.
/// `uniform` holds four random numbers in (0, 1).
TONKS_HOST_DEVICE Vec3<double> emitted_velocity(const Vec3<double>& normal, const Vec3<double>& thermal_speed,
                                                const Vec3<double>& drift,
                                                const std::array<double, 4>& uniform) {
  const Vec3<double> any =
      drift + make_vec<3>([&](int axis) { return thermal_speed[axis] * maxwellian_quantile(uniform[axis]); });
  const double spread = std::sqrt(dot(normal * thermal_speed, normal * thermal_speed));
  const double along = dot(normal, drift);
  // The limit of a drift towards the surface, in thermal speeds. Far beyond this limit the flux underflows a
  // double. All emitted particles are slow in any case.
  constexpr double kLowestDrift = -20;
  const double speed =
      spread > 0 ? spread * flux_quantile(uniform[3], std::max(along / spread, double{kLowestDrift}))
                 : std::max(along, 0.0);
  return multiply_add(speed - dot(normal, any), normal, any);
}

/// Vaughan's secondary electron yield (IEEE Trans. Electron Devices 36, 1963 (1989) and 40, 830 (1993)), with
/// the smoothness factor 1. For the impact energy E above the threshold E₀, and the angle of incidence θ:
///   δ = δ_max·a·f(w),   a = 1 + θ²/(2π),   w = (E − E₀)/(a·E_max − E₀),
///   f = (w·exp(1 − w))^k for w ≤ 3.6, with k = 0.56 for w < 1 and k = 0.25 otherwise,
///   f = 1.125/w^0.35 for w > 3.6.
/// All energies must have the same unit.
struct Vaughan {
  double peak_yield = 0;
  double peak_energy = 0;
  double threshold = 0;

  /// `angle` is θ, between the path of the particle and the surface normal, in radians.
  TONKS_HOST_DEVICE double operator()(double energy, double angle) const {
    if (energy <= threshold) return 0;
    const double oblique = 1 + angle * angle / (2 * kPi);
    const double w = (energy - threshold) / (peak_energy * oblique - threshold);
    const double shape =
        w > 3.6 ? 1.125 / std::pow(w, 0.35) : std::pow(w * std::exp(1 - w), w < 1 ? 0.56 : 0.25);
    return peak_yield * oblique * shape;
  }
};

/// A unit vector that follows the cosine law about the unit `normal`.
TONKS_HOST_DEVICE Vec3<double> diffuse_direction(const Vec3<double>& normal, double polar, double azimuth) {
  return about(normal, direction(std::sqrt(polar), sine_and_cosine(azimuth)));
}

/// Inverse transform sampling of Thompson's spectrum of sputtered atoms (Philos. Mag. 18, 377):
///   f(E) ∝ E/(E + U)³·(1 − √((E + U)/T)),   0 ≤ E ≤ T − U.
/// U is the surface binding energy, and T is the largest energy that the projectile can give to an atom. With
/// y = √(U/(E + U)) and c = √(U/T), the integral of f is a polynomial in y. If T is below 1.01·U, this value
/// takes its place.
TONKS_OUT_OF_LINE double thompson_energy(double binding, double transfer, double uniform) {
  const double c = std::sqrt(binding / std::max(transfer, 1.01 * binding));
  const auto integral = [c](double y) { return y * (2 * c + y * (-1 + y * (-2 * c / 3 + y / 2))); };
  const double wanted = integral(1) + uniform * (integral(c) - integral(1));
  double low = c;
  double high = 1;
  TONKS_NO_UNROLL
  for (int round = 0; round < 32; ++round)
    (integral((low + high) / 2) > wanted ? low : high) = (low + high) / 2;
  return binding * (1 / (low * high) - 1);
}

}  // namespace tonks
