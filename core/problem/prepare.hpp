// The steps between filling in a Problem and running it. They do not depend on where the Problem came from.
#pragma once

#include "core/problem/findings.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// Computes all that follows from the given values: the embedded boundary, particle counts and weights,
/// initial estimates, and the defaults that depend on those. Reports the values that make this impossible.
/// Call it once.
void prepare(Problem& problem, Findings& findings);

/// Reports errors for a prepared problem that would give nonsense, and warnings for one that is poorly
/// resolved.
void validate(const Problem& problem, Findings& findings);

/// Does both steps. Returns the warnings, or throws a UsageError that lists the errors.
std::vector<Finding> prepare_and_validate(Problem& problem);

}  // namespace tonks
