#pragma once

#include "kernels/population.hpp"

namespace tonks {

/// Creates a species' particles, with x(0) and v(0). Each is a function of its index alone.
void load(const Problem& problem, Population& population);

/// The bytes that loading takes on a device for a moment, besides the particles.
i64 load_bytes(const Device& device, const Problem& problem);

}  // namespace tonks
