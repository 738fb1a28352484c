// Estimates of the plasma parameters at t = 0, from samples of the formulas.
#pragma once

#include <optional>
#include <vector>

#include "core/problem/problem.hpp"

namespace tonks {

/// A point where a formula has an invalid value.
struct BadValue {
  const char* key;
  SpacetimePoint where;
  double value;
};

struct SpeciesEstimate {
  InitialEstimates estimates;
  std::vector<BadValue> faults;  ///< the first invalid value of each key
};

SpeciesEstimate estimate_species(const Grid& grid, const Species& species);

/// The estimates for listed particles. The drift and the thermal speed are the mean and the standard
/// deviation of all velocities. The peak density comes from the cell with the most particles.
InitialEstimates estimate_listed(const Grid& grid, const Species& species);

/// Samples the field on its whole lattice at t = 0, and at pseudo-random positions and times of the run.
FieldEstimate estimate_field(const Problem& problem, const ExternalField& field);

/// The sum of the charges of all particles at t = 0, in C. A species with Loading::empty counts as if it were
/// loaded.
double initial_particle_charge(const Problem& problem);
/// The same with each Fluid, at its density for φ = 0.
double initial_net_charge(const Problem& problem);

/// A Fluid screens the oscillation of the ions. Its frequency is then below k·cₛ for the shortest wave of the
/// grid, however large ωp is. Returns this limit in rad/s, or infinity if a species is not screened.
double screened_frequency_limit(const Problem& problem);

double plasma_frequency(const Species& species, double density);

/// The maximum over the box of √(Σ ωp²), in rad/s. The sum is over the mobile species whose subcycle is at
/// least `subcycle`.
double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species, int subcycle = 1);

/// The number of cells that a particle crosses in one push, if its speed is the drift plus one thermal speed.
/// Returns the maximum over the axes.
double cells_per_push(const Problem& problem, const Species& species);

/// The gyration angle in one push, ωc·dt·subcycle/γ in radians, where the magnetic field is strongest.
double gyration_per_push(const Problem& problem, const Species& species);

/// The parameter s of core/physics/coulomb.hpp for one pass, at the peak densities and the mean square of the
/// relative speed. It is 0 if a species starts empty, or if both are at rest.
double coulomb_deflection(const Problem& problem, const CoulombCollisions& collisions);

/// Whether a species is charged, and has less than twice the mass of an electron.
bool has_electron_mass(const Species& species);

/// Whether the grid must resolve the Debye length of this species.
bool is_electron_like(const Species& species);

}  // namespace tonks
