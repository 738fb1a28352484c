#pragma once

#include "core/problem/problem.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/particles.hpp"

namespace tonks {

/// Creates a species' particles, with x(0) and v(0). Each is a function of its index alone.
void load(const RunContext& run, const Species& species, const Particles& storage);

/// The bytes that loading takes on a device for a moment, besides the particles.
i64 load_bytes(const RunContext& run);

}  // namespace tonks
