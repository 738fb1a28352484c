#pragma once

#include "core/problem/problem.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/particles.hpp"

namespace tonks {

/// Creates the particles of a species, with x(0) and v(0). Each particle depends only on its global number.
void load(const RunContext& run, const Species& species, const Particles& storage);

/// The temporary device memory that loading needs, in bytes. The particles are not included.
i64 load_bytes(const RunContext& run);

}  // namespace tonks
