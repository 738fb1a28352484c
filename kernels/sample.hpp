#pragma once

#include <vector>

#include "core/snapshot.hpp"
#include "kernels/synchronize.hpp"

namespace tonks {

/// Particles at the present step, in any order: all of them, or a few more than `wanted`, among which
/// are the `wanted` with the smallest keys. Waits for the device.
std::vector<ParticleRecord> take_sample(const Problem& problem, const Population& population, i64 wanted,
                                        const Synchronizer& synchronizer);

}  // namespace tonks
