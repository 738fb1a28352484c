// What the plasma is like at t = 0, found by sampling its formulas.
#pragma once

#include <optional>
#include <vector>

#include "core/problem/problem.hpp"

namespace tonks {

/// A place where a formula has a value that it must not have.
struct BadValue {
  const char* key;
  SpacetimePoint where;
  double value;
};

struct SpeciesEstimate {
  InitialEstimates estimates;
  std::vector<BadValue> faults;  ///< the first of each key
};

SpeciesEstimate estimate_species(const Grid& grid, const Species& species);

/// From the mean and the spread of all the particles, and from the fullest cell.
InitialEstimates estimate_listed(const Grid& grid, const Species& species);

/// Looks at all of its lattice at t = 0, and at a sample of places and times of the run.
FieldEstimate estimate_field(const Problem& problem, const ExternalField& field);

/// The sum of the charges of all particles at t = 0, in C.
double initial_net_charge(const Problem& problem);

double plasma_frequency(const Species& species, double density);

/// The highest plasma frequency anywhere in the box, in rad/s, of all the mobile species together
/// whose subcycle is at least that given.
double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species, int subcycle = 1);

/// The most cells that a typical fast particle, with its drift plus one thermal speed, crosses in a move.
double cells_per_push(const Problem& problem, const Species& species);

/// The angle that a species gyrates through in a move, where the magnetic field is strongest.
double gyration_per_push(const Problem& problem, const Species& species);

/// Whether a species is charged and as light as an electron.
bool has_electron_mass(const Species& species);

/// Whether the Debye length of this species is one that the grid has to resolve.
bool is_electron_like(const Species& species);

}  // namespace tonks
