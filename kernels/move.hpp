#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// With E(n), takes x(n) and v(n − ½) to x(n + 1) and v(n + ½), and deposits the charge of step n + 1,
/// all in one pass. A `tally` in device memory, if given, gains the sums over v(n).
void move(Population& population, Tally* tally);

/// Takes the same sums as `move` and changes nothing, for the last step.
void take_tally(const Population& population, Tally* tally);

}  // namespace tonks
