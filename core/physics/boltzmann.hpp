// A fluid without inertia, whose pressure balances the electric force. With p ∝ n^γ and x = −q·φ/T₀,
//   n/n₀ = exp(x)                              for γ = 1,
//   n/n₀ = (1 + x·(γ − 1)/γ)^(1/(γ − 1))       otherwise, or 0 where the bracket is negative.
// Its temperature is T = T₀·(n/n₀)^(γ − 1). A surface that repels it takes the thermal flux n·√(T/(2π·m)).
#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

/// The state of such a fluid at one potential, relative to its state at φ = 0.
struct BoltzmannState {
  /// Beyond this x, the exponential is continued by its tangent. So no trial of the field solve can overflow.
  static constexpr double kLargestExponent = 60;

  /// The fluid ends at this density, and its slope is never smaller. So even an empty box has a solution.
  static constexpr double kThinnest = 1e-10;

  double density;
  double density_slope;  ///< d/dx
  double temperature;
  double flux;
  double flux_slope;

  TONKS_HOST_DEVICE BoltzmannState(double x, double index) {
    if (index == 1) {
      flux_slope = density_slope = std::exp(std::min(x, double{kLargestExponent}));
      flux = density = density_slope * (1 + std::max(x - kLargestExponent, 0.0));
      temperature = 1;
    } else {
      temperature = std::max(1 + x * (index - 1) / index, 0.0);
      density = std::exp(std::min(std::log(temperature) / (index - 1), double{kLargestExponent}));
      // For γ > 2, the slope is infinite at the edge of the fluid.
      density_slope = density / (index * std::max(temperature, 1e-9));
      flux = density * std::sqrt(temperature);
      flux_slope = 0.5 * (index + 1) * density_slope * std::sqrt(temperature);
    }
    density = std::max(density - kThinnest, 0.0) / (1 - kThinnest);
    density_slope = std::max(density_slope, double{kThinnest});
  }
};

}  // namespace tonks
