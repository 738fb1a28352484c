// The description of a problem that is printed before the first step.
#pragma once

#include <string>

#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// Resolution, particle counts, memory and output size, as lines of text.
std::string describe_problem(const RunContext& run);

/// One line that says whether a GPU uses the persistent kernel. If it does not, the line gives the reason.
std::string describe_gpu_steps(const RunContext& run);

}  // namespace tonks
