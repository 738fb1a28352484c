#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// Creates a species' particles, with x(0) and v(0). Each is a function of its index alone.
void load(const Problem& problem, Population& population);

}  // namespace tonks
