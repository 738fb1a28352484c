#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// With E(n), takes x(n) and v(n − ½) to x(n + 1) and v(n + ½), and deposits the charge of step n + 1,
/// all in one pass. A `tally` in device memory, if given, gains the sums over v(n).
void move(Population& population, Tally* tally);

/// A species' part in a step: its `tally`, if given, and its move, if one is due and the step is not the
/// `last`. Returns whether it moved.
bool step_species(Population& population, i64 step, bool last, Tally* tally);

/// Sets a `tally` in device memory to the same sums as `move` takes, without a move.
void take_tally(const Population& population, Tally* tally);

}  // namespace tonks
