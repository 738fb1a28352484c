#pragma once

#include <span>

#include "kernels/push/population.hpp"

namespace tonks {

/// Adds particles with x(n) and v(n) between two steps, on one rank. E(n) must be solved. `weights` has the
/// real particles of each; if it is empty, they have Species::weight. Throws an invalid_argument, and then
/// adds nothing, if a particle is not valid.
void add_particles(Population& population, std::span<const PhasePoint> phases,
                   std::span<const double> weights);

}  // namespace tonks
