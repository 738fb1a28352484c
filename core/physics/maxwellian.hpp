#pragma once

#include <cmath>
#include <numbers>

#include "core/base/portable.hpp"

namespace tonks {

/// The inverse of the normal distribution function. Returns the velocity v, in thermal speeds, for which
///   ½·erfc(−v/√2) = u.
/// Formula 26.2.23 of Abramowitz and Stegun gives three digits. One step of Halley's method then reduces the
/// error to 10⁻⁸.
TONKS_HOST_DEVICE double maxwellian_quantile(double u) {
  const double tail = u < 0.5 ? u : 1 - u;
  const double t = std::sqrt(-2 * std::log(tail));
  const double guess =
      t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  constexpr double kPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const double residual = 0.5 * std::erfc(guess / std::numbers::sqrt2) - tail;
  const double newton = residual / (kPeak * std::exp(-0.5 * guess * guess));
  const double speed = guess + newton / (1 - 0.5 * guess * newton);
  return u < 0.5 ? -speed : speed;
}

}  // namespace tonks
