#pragma once

#include "core/history_row.hpp"
#include "kernels/population.hpp"

namespace tonks {

/// Looks at every species between two steps, into `room`, which has a place for each. Waits for the device.
std::vector<Vitals> take_vitals(const Problem& problem, const std::vector<Population>& populations,
                                Buffer<Vitals>& room);

}  // namespace tonks
