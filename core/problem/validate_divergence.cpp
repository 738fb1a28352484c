#include <fmt/format.h>

#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"

namespace tonks {

/// Compares ∇·B with the sum of the magnitudes of its terms and of the other derivatives in the plane of the
/// grid. The ratio is about 0.5 for columns that are swapped.
void validate_divergence(const Problem& problem, Findings& findings) {
  const Grid& grid = problem.grid;
  const VectorFormula& field = problem.fields.magnetic.formulas;
  if (!uses_tables(field) || grid.dimensions == 1 || !findings.are_valid({"grid", "fields.external_B"}))
    return;
  const Formula open = Formula(1).masked_by(problem.object_conditions());
  double sum = 0;
  int count = 0;
  find_sample(problem, [&](const SpacetimePoint& where) {
    double divergence = grid.is_round() ? field[0](where) / where[0] : 0;
    double scale = std::abs(divergence);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double step = 1e-5 * grid.size[axis];
      SpacetimePoint next = where;
      next[axis] += step;
      for (int component = 0; component < grid.dimensions; ++component) {
        const double here = field[component](where);
        const double slope = (field[component](next) - here) / step;
        divergence += component == axis ? slope : 0;
        scale += std::abs(slope) + 0.01 * std::abs(here) / grid.size[axis];
      }
    }
    if (scale > 0 && open(where) > 0) {
      sum += std::abs(divergence) / scale;
      ++count;
    }
    return false;
  });
  if (sum <= 0.15 * count) return;
  findings.warn(
      "fields.external_B",
      fmt::format(
          "this field is far from free of divergence: |div B| is {:.0f} % of the size of its "
          "derivatives. Check whether columns or arguments are swapped, and check their signs and units.",
          100 * sum / count));
}

}  // namespace tonks
