#include "core/problem/boundary_nodes.hpp"

#include "core/grid/embedded_boundary.hpp"

namespace tonks {

std::vector<bool> conductor_nodes(const Problem& problem) {
  std::vector<bool> fixed(problem.grid.nodes().count());
  for (int surface = 0; surface < std::ssize(problem.surfaces); ++surface) {
    if (!problem.surfaces[surface].is_conductor()) continue;
    for (const int i : nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), surface))
      fixed[i] = true;
  }
  return fixed;
}

std::vector<double> robin_diagonal(const Problem& problem) {
  std::vector<double> sums(problem.robin_terms.empty() ? 0 : problem.grid.nodes().count());
  const std::vector<bool> fixed = sums.empty() ? std::vector<bool>() : conductor_nodes(problem);
  for (const auto& [node, term] : problem.robin_terms) sums[node] += fixed[node] ? 0 : term;
  return sums;
}

}  // namespace tonks
