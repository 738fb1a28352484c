#pragma once

#include <functional>
#include <optional>

#include "core/problem/findings.hpp"
#include "core/problem/problem.hpp"

namespace tonks {

/// A coordinate in [0, 1) of a point of a Kronecker sequence, which fills four dimensions evenly.
double kronecker_fraction(int sample, int axis);

/// Tests a condition at a fixed number of evenly spread positions in the box and times of the run. Returns
/// the first sample at which the condition holds. No sample lies on a wall or a node, so an isolated point
/// such as x = 0 in sin(x)/x is not found.
std::optional<SpacetimePoint> find_sample(const Problem& problem,
                                          const std::function<bool(const SpacetimePoint&)>& condition);

/// Reports an error if a condition of the deck is NaN, and so neither true nor false, in a part of the box.
void require_decidable(const Problem& problem, const Formula& condition, const std::string& key,
                       Findings& findings);

}  // namespace tonks
