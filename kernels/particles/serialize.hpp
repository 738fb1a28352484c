#pragma once

#include "core/base/archive.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/particles.hpp"

namespace tonks {

/// Saves or restores the attributes of the particles of all ranks, as the arrays `group` + name. `total` is
/// their number on all ranks. For a restore, `particles` must have the count of this rank's partition of
/// them.
void serialize(Archive& archive, const std::string& group, const RunContext& run, const Particles& particles,
               i64 total);

}  // namespace tonks
