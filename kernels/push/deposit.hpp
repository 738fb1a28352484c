#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// Computes the charge of a species from the positions on all ranks, with a plain loop over the particles.
/// Step 0 needs this function. In later steps the mover deposits the charge, and must give the same integers.
void deposit(Population& population);

}  // namespace tonks
