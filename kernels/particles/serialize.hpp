#pragma once

#include "core/base/archive.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/particles.hpp"

namespace tonks {

/// Saves or restores the particle attributes of all ranks, as the arrays `group` + name. `total` is the
/// number of particles on all ranks. Before a restore, the count of `particles` must equal this rank's part
/// of `total`.
void serialize(Archive& archive, const std::string& group, const RunContext& run, const Particles& particles,
               i64 total);

}  // namespace tonks
