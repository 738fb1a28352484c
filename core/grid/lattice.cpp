#include "core/grid/lattice.hpp"

#include <algorithm>

namespace tonks {

Extent refine(const Grid& grid, const std::vector<const Formula*>& formulas, i64 budget) {
  constexpr int kEnoughAlongAnAxis = 1 << 15;
  Extent lattice;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto varies = [axis](const Formula* formula) { return formula->uses(axis); };
    if (std::any_of(formulas.begin(), formulas.end(), varies)) lattice.points[axis] = grid.cells[axis];
  }
  while (2 * lattice.count() <= budget) {
    int* coarsest = nullptr;
    for (int& points : lattice.points) {
      if (points > 1 && (coarsest == nullptr || points < *coarsest)) coarsest = &points;
    }
    if (coarsest == nullptr || *coarsest >= kEnoughAlongAnAxis) break;
    *coarsest *= 2;
  }
  return lattice;
}

Extent density_lattice(const Grid& grid, const Formula& density) {
  return refine(grid, {&density}, i64{1} << 21);
}

Extent field_lattice(const Grid& grid, const ExternalField& field) {
  // A time-dependent field is tabulated again for every push, so its lattice is smaller.
  const VectorFormula& formulas = field.formulas;
  Extent lattice =
      refine(grid, {formulas.data(), &formulas[1], &formulas[2]}, field.uses(kTime) ? 1 << 10 : 1 << 18);
  for (int& points : lattice.points) points += points > 1 ? 1 : 0;
  return lattice;
}

SpacetimePoint midpoint(const Grid& grid, const Extent& lattice, int index) {
  const Index3 at = lattice.point(index);
  SpacetimePoint point{};
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = grid.coordinate(axis, (at[axis] + 0.5) / lattice.points[axis]);
  }
  return point;
}

}  // namespace tonks
