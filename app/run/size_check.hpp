// Refuses a deck that is too large, before `prepare` spends time and memory on its grid. These checks use
// lower bounds of the memory. `require_room` judges the prepared problem.
#pragma once

#include "core/problem/prepare.hpp"
#include "kernels/parallel/run_context.hpp"

namespace tonks {

/// A lower bound of `memory_bytes` for a problem that is not prepared yet. The time that it takes does not
/// depend on the size of the grid.
double least_memory_bytes(const RunContext& run, const Findings& findings);

/// Checks that a run fits in the memory that is free now. All ranks must call this function. The returned
/// check does not communicate.
SizeCheck run_size_check(Device& device, Communicator& ranks);

/// Checks only that this machine can prepare the problem, because the run may be meant for another machine.
SizeCheck preparation_size_check(Device& cpu, Communicator& ranks);

}  // namespace tonks
