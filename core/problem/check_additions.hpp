#pragma once

#include <span>

#include "core/problem/problem.hpp"

namespace tonks {

/// What the engine's representation of a species allows.
struct SpeciesRoom {
  i64 count;     ///< the macro-particles so far
  u64 unit;      ///< the fixed-point charge of a particle
  double speed;  ///< the limit of γv in m/s
};

/// Checks the particles that a program adds to a running simulation. Throws an invalid_argument.
void check_additions(const Problem& problem, const Species& species, std::span<const PhasePoint> phases,
                     std::span<const double> weights, const SpeciesRoom& room);

}  // namespace tonks
