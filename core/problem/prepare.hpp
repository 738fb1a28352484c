// The steps between filling in a Problem and running it. They do not depend on where the Problem came from.
#pragma once

#include "core/problem/findings.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// Computes the derived values: the embedded boundary, the particle counts and weights, the initial
/// estimates, and the defaults that depend on them. Reports the inputs that make this impossible. Call it
/// only once.
void prepare(Problem& problem, Findings& findings);

/// Checks a prepared problem. Reports an error if the results would be meaningless, and a warning if the
/// problem is poorly resolved.
void validate(const Problem& problem, Findings& findings);

/// Calls `prepare` and `validate`. Returns the warnings, or throws a UsageError that lists the errors. After
/// an error the problem is unchanged, so you can correct it and call this function again.
std::vector<Finding> prepare_and_validate(Problem& problem);

}  // namespace tonks
