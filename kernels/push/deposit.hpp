#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// Computes the charge of a species from the positions on all ranks, with a plain loop over the particles.
/// Step 0 needs this function. In later steps the mover deposits the charge, and must give the same integers.
void deposit(Population& population);

/// Adds the charge of the particles from `first` on.
void deposit_from(Population& population, i64 first);

/// Adds the charge of the boundary candidates of the last push, except the absorbed particles.
void deposit_boundary_candidates(Population& population);

/// Subtracts the charge of the `count` removed particles that TileOrder::scratch lists. Adds `count` to
/// Population::lost.
void withdraw(Population& population, i64 count);

}  // namespace tonks
