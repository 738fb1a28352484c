#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// The particles that this rank holds, without the dead slots. Waits for the device.
i64 count_held(const Population& population);

/// A hash of the bits of all particles on all ranks. It does not depend on their order. Waits for the device.
u64 state_hash(const std::vector<Population>& populations);

}  // namespace tonks
