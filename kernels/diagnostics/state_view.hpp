#pragma once

#include <vector>

#include "kernels/collisions/event_grid.hpp"
#include "kernels/collisions/gases/gas_densities.hpp"
#include "kernels/fields/field_solver.hpp"

namespace tonks {

/// The state from which the output files are computed: x(n), v(n − ½), ρ(n), φ(n) and E(n).
struct StateView {
  PotentialView potential;
  ChargeView charge;
  const std::vector<Population>& populations;
  const ParticleBoundaries& boundaries;
  const EventGrid& events;
  const GasDensities& gases;
  const Fluids* fluids;  ///< may be null
  /// The number of steps in this view. After the persistent kernel, the arrays hold the potentials and
  /// charges of several steps, one step after another. The particles of these steps are not available.
  i64 frames = 1;
};

}  // namespace tonks
