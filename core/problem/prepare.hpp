// The steps between filling in a Problem and running it. They do not depend on where the Problem came from.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/problem/findings.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// Returns the reason why a problem is too large for the machine, or nothing. The problem is not prepared
/// yet. The number of its cells is valid, and the findings tell whether its other parts are valid.
using SizeCheck = std::function<std::optional<std::string>(const Problem&, const Findings&)>;

/// Computes the derived values: the embedded boundary, the particle counts and weights, the initial
/// estimates, and the defaults that depend on them. Reports the inputs that make this impossible. Call it
/// only once. `check_size` is called before any work that is proportional to the grid.
void prepare(Problem& problem, Findings& findings, const SizeCheck& check_size = {});

/// Checks a prepared problem. Reports an error if the results would be meaningless, and a warning if the
/// problem is poorly resolved.
void validate(const Problem& problem, Findings& findings);

/// Calls `prepare` and `validate`. Returns the warnings, or throws a UsageError that lists the errors. After
/// an error the problem is unchanged, so you can correct it and call this function again.
std::vector<Finding> prepare_and_validate(Problem& problem);

}  // namespace tonks
