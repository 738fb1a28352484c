#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/constants.hpp"
#include "core/grid/metric.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// The units of the kernels, expressed in SI units. In these units the values of a plasma are of order 1 at
/// any density, and Poisson's equation is ∇²φ = −ρ.
struct Scales {
  double length;          ///< the smallest side of a cell
  double velocity;        ///< one unit of length per time step
  double charge_density;  ///< the largest charge of a macro-particle, divided by the volume of a cell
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

/// The charge in C of a reference cell with the charge density 1.
inline double coulombs_per_unit(const Problem& problem) {
  return scales_of(problem).charge_density * Metric(problem.grid).cell_volume();
}

/// 1/c² in the units of Scales, or 0 unless the run is relativistic.
inline double scaled_inverse_c_squared(const Problem& problem) {
  const double velocity = scales_of(problem).velocity;
  return problem.numerics.inverse_c_squared() * velocity * velocity;
}

/// 2·q/m in the units of Scales: the change of v² in a fall through the unit of potential.
inline double square_per_potential(const Problem& problem, const Species& species) {
  const Scales scales = scales_of(problem);
  return 2 * species.charge * scales.potential / (species.mass * scales.velocity * scales.velocity);
}

/// γv of an electron with a kinetic energy in eV, in the units of Scales.
inline double electron_speed_of(const Problem& problem, double electronvolts) {
  return momentum_of(2 * kElementaryCharge * electronvolts / kElectronMass,
                     problem.numerics.inverse_c_squared()) /
         scales_of(problem).velocity;
}

}  // namespace tonks
