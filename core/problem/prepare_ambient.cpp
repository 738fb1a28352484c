// Gives each ambient side a source for each species that enters through it.
#include "core/base/formula_algebra.hpp"
#include "core/grid/lattice.hpp"
#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

/// The flux of a drifting Maxwellian, divided by its density: σ·exp(−d²/(2σ²))/√(2π) + ½·d·erfc(−d/(σ·√2)).
Formula maxwellian_inward_speed(const Formula& temperature, double mass, const Formula& inward) {
  const Formula spread =
      combine(Operation::max, combine(Operation::sqrt, temperature * (2 / mass)), Formula(1e-30));
  const Formula mach = inward / spread;
  return combine(Operation::max,
                 combine(Operation::exp, squared(mach) * -1) * spread * (0.5 * std::numbers::inv_sqrtpi) +
                     combine(Operation::erfc, mach * -1) * inward * 0.5,
                 Formula(0));
}

Formula inward_speed(const Problem& problem, const Source& source) {
  const Grid& grid = problem.grid;
  const int side = problem.surfaces[source.surface].side;
  const Source::Product own = on_wall_of(problem, source, source.products.front());
  if (!own.distribution.tables)
    return maxwellian_inward_speed(own.temperature[side / 2], problem.species[own.species].mass,
                                   own.drift[side / 2] * (side % 2 == 0 ? 1 : -1));
  Extent lattice;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto varies = [=](const Formula& one) { return one.uses(axis); };
    if (axis != side / 2 &&
        (std::ranges::any_of(own.temperature, varies) || std::ranges::any_of(own.drift, varies) ||
         varies(own.distribution.formula.value_or(Formula()))))
      lattice.points[axis] = grid.dimensions == 3 ? 13 : 65;
  }
  return sampled(grid, lattice, [&](const SpacetimePoint& where) {
    return mean_inward_speed(problem, own, side, onto_side(grid, side, where));
  });
}

}  // namespace

bool lets_in(const Problem& problem, const Surface& side, std::size_t species) {
  return !side.is_object() && side.particle_boundaries[species] == ParticleBoundary::ambient &&
         problem.species[species].mobile && !problem.species[species].density.is_zero();
}

void prepare_ambient(Problem& problem, Findings& findings) {
  if (!findings.are_valid({"grid", "time", "species", "boundary", "object"})) return;
  add_robin_terms(problem);
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& side = problem.surfaces[index];
    for (int i = 0; i < std::ssize(problem.species); ++i) {
      if (!lets_in(problem, side, i)) continue;
      const Species& species = problem.species[i];
      Source source{.name = species.name,
                    .surface = index,
                    .products = {{i, species.temperature, species.drift, species.distribution}},
                    .ambient_side = side.key()};
      source.rate = species.density * inward_speed(problem, source);
      if (!source.rate.is_zero()) problem.sources.push_back(std::move(source));
    }
  }
}

}  // namespace tonks
