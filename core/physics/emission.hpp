// What leaves a surface.
#pragma once

#include <cmath>
#include <numbers>

#include "core/base/constants.hpp"
#include "core/base/vec.hpp"
#include "core/physics/maxwellian.hpp"

namespace tonks {

/// The speed, in thermal speeds, above which the fraction `u` of the flux of a drifting Maxwellian
/// crosses a plane. That flux goes as v·exp(−(v − drift)²/2).
TONKS_HOST_DEVICE double flux_quantile(double u, double drift) {
  const double at_rest = std::sqrt(-2 * std::log(u));
  if (drift == 0) return at_rest;
  const auto peak = [=](double v) { return std::exp(-0.5 * (v - drift) * (v - drift)); };
  const auto above = [&](double v) {
    return peak(v) + drift * std::sqrt(kPi / 2) * std::erfc((v - drift) / std::numbers::sqrt2);
  };
  // The logarithm of the tail is concave, so from beyond the root Newton's method cannot overshoot.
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

/// The velocity of a particle that a drifting Maxwellian sends through a surface along its `normal`.
/// `uniform` holds four numbers in (0, 1).
TONKS_HOST_DEVICE Vec3<double> emitted_velocity(const Vec3<double>& normal, const Vec3<double>& thermal_speed,
                                                const Vec3<double>& drift,
                                                const std::array<double, 4>& uniform) {
  const Vec3<double> any =
      drift + make_vec<3>([&](int axis) { return thermal_speed[axis] * maxwellian_quantile(uniform[axis]); });
  const double spread = std::sqrt(dot(normal * thermal_speed, normal * thermal_speed));
  const double along = dot(normal, drift);
  // Against a drift of more than this, the flux is too thin for a double, and all of it is slow.
  constexpr double kHeadwind = -20;
  const double speed = spread > 0
                           ? spread * flux_quantile(uniform[3], std::max(along / spread, double{kHeadwind}))
                           : std::max(along, 0.0);
  return multiply_add(speed - dot(normal, any), normal, any);
}

/// Vaughan's curve of secondary electrons (IEEE Trans. Electron Devices 36, 1963 and 40, 830), for a
/// surface of ordinary roughness. The energies are in any one unit.
struct Vaughan {
  double peak_yield = 0;
  double peak_energy = 0;
  double threshold = 0;

  /// `angle` is that between the particle's path and the normal.
  TONKS_HOST_DEVICE double operator()(double energy, double angle) const {
    if (energy <= threshold) return 0;
    const double oblique = 1 + angle * angle / (2 * kPi);
    const double w = (energy - threshold) / (peak_energy * oblique - threshold);
    const double shape =
        w > 3.6 ? 1.125 / std::pow(w, 0.35) : std::pow(w * std::exp(1 - w), w < 1 ? 0.56 : 0.25);
    return peak_yield * oblique * shape;
  }
};

}  // namespace tonks
