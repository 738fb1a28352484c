// What the plasma is like at t = 0, found by sampling its formulas.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.hpp"

namespace tonks {

/// A place where a formula has a value that it must not have.
struct BadValue {
  const char* key;
  Event where;
  double value;
};

struct SurveyResult {
  Survey survey;
  std::vector<BadValue> faults;  ///< the first of each key
};

SurveyResult survey_species(const Grid& grid, const Species& species);

/// From the mean and the spread of all the particles, and from the fullest cell.
Survey survey_listed(const Grid& grid, const Species& species);

struct FieldSurvey {
  double peak = 0;
  double roughness = 0;        ///< the mean error of interpolating it on its lattice, over its mean size
  std::optional<Event> fault;  ///< a place where it is not a finite number
};

FieldSurvey survey_field(const Grid& grid, const ExternalField& field);

double plasma_frequency(const Species& species, double density);

/// The highest plasma frequency anywhere in the box, of all mobile species together, in rad/s.
double peak_plasma_frequency(const Grid& grid, const std::vector<Species>& species);

/// The most cells that a typical fast particle, with its drift plus one thermal speed, crosses in a move.
double cells_per_move(const Problem& problem, const Species& species);

/// The angle that a species gyrates through in a move, where the magnetic field is strongest at t = 0.
double gyration_per_move(const Problem& problem, const Species& species);

/// Whether the Debye length of this species is one that the grid has to resolve.
bool is_electron_like(const Species& species);

}  // namespace tonks
