#pragma once

#include <optional>
#include <string>

#include "core/problem/problem.hpp"

namespace tonks {

/// Why a CPU would run a prepared problem faster than a GPU, or nothing. The answer depends only on the grid
/// and the particles. So the length of a run, its output and the machine cannot change the device, and with
/// it the bits.
std::optional<std::string> reason_for_cpu(const Problem& problem);

}  // namespace tonks
