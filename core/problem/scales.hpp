#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/constants.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// The SI values of the units that kernels work in. In them a plasma's numbers are near 1 whatever
/// its density, and Poisson's equation reads ∇²φ = −ρ.
struct Scales {
  double length;          ///< the smallest side of a cell
  double velocity;        ///< one length a step
  double charge_density;  ///< one macro-particle of the most charged kind in a cell
  double field;
  double potential;
};

inline Scales scales_of(const Problem& problem) {
  double charge = 0;
  for (const Species& species : problem.species) {
    charge = std::max(charge, std::abs(species.charge * species.weight));
  }
  const double length = problem.grid.smallest_spacing();
  const double charge_density = charge > 0 ? charge / Metric(problem.grid).cell_volume() : kEpsilon0;
  const double field = charge_density * length / kEpsilon0;
  return {length, length / problem.time_step, charge_density, field, field * length};
}

}  // namespace tonks
