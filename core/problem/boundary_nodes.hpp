// The boundary conditions of the field, node by node.
#pragma once

#include "core/problem/problem.hpp"

namespace tonks {

/// Whether each node belongs to a conductor.
std::vector<bool> conductor_nodes(const Problem& problem);

/// The sum of Problem::robin_terms on each free node. It is empty if there are none.
std::vector<double> robin_diagonal(const Problem& problem);

}  // namespace tonks
