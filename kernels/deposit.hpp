#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// Sets a species' charge from its positions, in the plainest way. The first step needs it, and the
/// mover, which deposits on its way, must give the same integers.
void deposit(Population& population);

}  // namespace tonks
