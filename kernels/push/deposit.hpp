#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// Sets a species' charge from its positions on all ranks, in the plainest way. The first step needs it, and
/// the mover, which deposits on its way, must give the same integers.
void deposit(Population& population);

/// Adds the charge of the particles from `first` on.
void deposit_from(Population& population, i64 first);

/// Adds the charge of the last move's leavers, but for those that were absorbed.
void deposit_boundary_candidates(Population& population);

/// Takes back the charge of the `count` holes that TileOrder::scratch lists, and books them as lost.
void withdraw(Population& population, i64 count);

}  // namespace tonks
