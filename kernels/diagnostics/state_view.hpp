#pragma once

#include <vector>

#include "kernels/collisions/monte_carlo_collisions.hpp"
#include "kernels/fields/field_solver.hpp"

namespace tonks {

/// What files are made from, with x(n), v(n − ½), ρ(n), φ(n) and E(n) in place.
struct StateView {
  PotentialView potential;
  ChargeView charge;
  const std::vector<Population>& populations;
  const ParticleBoundaries& boundaries;
  const MonteCarloCollisions& collisions;
  /// The steps of a sprint, whose potentials and charges lie one after another, and whose particles are gone.
  i64 frames = 1;
};

}  // namespace tonks
