#pragma once

#include <vector>

#include "kernels/collisions/gases.hpp"
#include "kernels/solve.hpp"

namespace tonks {

/// What files are made from, with x(n), v(n − ½), ρ(n), φ(n) and E(n) in place.
struct Plasma {
  PotentialView potential;
  ChargeView charge;
  const std::vector<Population>& populations;
  const Gases& gases;
  /// The steps of a sprint, whose potentials and charges lie one after another, and whose particles are gone.
  i64 frames = 1;
};

}  // namespace tonks
