#include "core/problem/source_map.hpp"

#include <stdexcept>

#include "core/grid/density_map.hpp"
#include "core/grid/lattice.hpp"
#include "core/grid/metric.hpp"

namespace tonks {
namespace {

/// Whether an object reaches a cell next to a wall.
bool meets_object(const Problem& problem, int side) {
  if (!problem.embedded_boundary) return !problem.object_conditions().empty();
  const Extent cells{problem.grid.cells};
  Extent face = cells;
  face.points[side / 2] = 1;
  for (int k = 0; k < face.count(); ++k) {
    Index3 cell = face.point(k);
    cell[side / 2] = side % 2 * (cells.points[side / 2] - 1);
    if (problem.embedded_boundary->cell_flags[cells.index(cell)] != 0) return true;
  }
  return false;
}

}  // namespace

Formula on_wall_of(const Problem& problem, const Source& source, const Formula& formula) {
  const int side = problem.side_of(source);
  return side < 0 ? formula : formula.with(side / 2, problem.grid.coordinate(side / 2, side % 2));
}

Source::Product on_wall_of(const Problem& problem, const Source& source, Source::Product product) {
  for (VectorFormula* formulas : {&product.temperature, &product.drift}) {
    for (Formula& formula : *formulas) formula = on_wall_of(problem, source, formula);
  }
  return product;
}

SourceMap::SourceMap(const Problem& problem, const Source& source)
    : problem_(problem),
      side_(problem.side_of(source)),
      radial_weights_(has_radial_weights(problem, source)),
      formula_(source.rate),
      measure_(1 / problem.species[source.products.front().species].weight) {
  const Grid& grid = problem.grid;
  if (source.surface >= 0 && problem.surfaces[source.surface].is_object()) {
    facets_ = facets_of(grid, *problem.embedded_boundary, source.surface);
    lattice_.points[0] = std::max(static_cast<int>(facets_.size()), 1);
    for (std::size_t k = 0; k < source.illumination.size(); ++k) facets_[k].area *= source.illumination[k];
    if (facets_.empty()) facets_.push_back({});
    return;
  }
  if (source.surface < 0 || meets_object(problem, problem.surfaces[source.surface].side))
    formula_ = formula_.masked_by(problem.object_conditions());
  measure_ *= Metric(grid).reference_volume();
  if (side_ >= 0) {
    formula_ = on_wall_of(problem, source, formula_);
    measure_ /= grid.size[side_ / 2];
  }
  // A time-dependent rate is tabulated again in every step, so its lattice is smaller.
  lattice_ = formula_.uses(kTime) ? refine(grid, {&formula_}, 256) : density_lattice(grid, formula_);
  measure_ /= static_cast<double>(lattice_.count());
}

double SourceMap::factor_of(int part) const {
  const Grid& grid = problem_.grid;
  const Metric metric(grid);
  if (!facets_.empty()) {
    const Facet& facet = facets_[part];
    return facet.area * (radial_weights_ && facet.area > 0 ? metric.mean_jacobian() / facet.jacobian : 1);
  }
  if (radial_weights_ || !grid.is_round()) return metric.mean_jacobian();
  if (side_ == 0 || side_ == 1) return metric.jacobian(side_ * grid.cells[0]);
  return metric.part_jacobian(part % lattice_.points[0], lattice_.points[0]);
}

bool SourceMap::set_time(double time) {
  const bool first = tables_[0].empty();
  if (!first && !formula_.uses(kTime)) return false;
  std::vector<double> masses(lattice_.count());
  RowSampler sample(problem_.grid, lattice_, formula_, time);
  for (int i = 0; i < lattice_.count(); ++i) {
    const double value =
        facets_.empty() ? sample(i) : formula_(spacetime_point(problem_.grid, facets_[i].middle, time));
    if (!std::isfinite(value) || value < 0)
      throw std::runtime_error(value < 0 ? "is negative" : "is not a finite number");
    masses[i] = value * factor_of(i);
  }
  tables_ = tabulate_cdf(std::move(masses), lattice_, {true, true, true});
  rate_ = measure_ * tables_[2][lattice_.points[2] - 1];
  return first || lattice_.count() > 1;
}

}  // namespace tonks
