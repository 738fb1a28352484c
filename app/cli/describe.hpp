// What a user should know before step 1.
#pragma once

#include <string>

#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// Resolution, particle counts, memory and output size, as lines of text.
std::string describe_problem(const RunContext& run);

/// One more line, which says whether a GPU uses its persistent kernel, and if not, why.
std::string describe_gpu_steps(const RunContext& run);

}  // namespace tonks
