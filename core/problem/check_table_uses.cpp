// Finds the places where a run would need a table beyond its ends, or on a NaN.
#include <span>

#include "core/base/hash.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/table_faults.hpp"

namespace tonks {
namespace {

/// Where and when a run evaluates a formula.
struct Domain {
  Formula matters{1.0};         ///< only where this is above 0
  int side = -1;                ///< only on this side of the box
  std::vector<Point> places{};  ///< only at these points, if there are any
  double end = 0;               ///< from t = 0 to this time
};

/// Evenly spread samples, of which many are moved to the ends of the box and of the run.
SpacetimePoint sample_of(const Grid& grid, const Domain& domain, int sample) {
  const auto fraction = [&](int axis) {
    const u64 choice = mix(4 * u64{1} * sample + axis) % 8;
    return axis == domain.side / 2 && domain.side >= 0 ? domain.side % 2
           : choice < 2                                ? static_cast<double>(choice)
                                                       : kronecker_fraction(sample, axis);
  };
  const double time = fraction(kTime) * domain.end;
  if (!domain.places.empty())
    return spacetime_point(grid, domain.places[sample % domain.places.size()], time);
  return {grid.coordinate(0, fraction(0)), grid.coordinate(1, fraction(1)), grid.coordinate(2, fraction(2)),
          time};
}

/// A table with a NaN needs enough samples to meet each of its cells.
int samples_for(const Formula& formula) {
  i64 samples = formula.tables().empty() ? 0 : formula.uses(kTime) ? 1 << 19 : 1 << 16;
  for (const auto& column : formula.tables()) {
    const std::vector<double>& values = column->value_array().numbers;
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
      samples = std::clamp<i64>(8 * std::ssize(values), samples, 1 << 24);
  }
  return static_cast<int>(samples);
}

/// A formula with a fault becomes 0, so that it causes no second error.
void check_use(const Grid& grid, std::span<Formula> formulas, const std::string& key, const Domain& domain,
               Findings& findings) {
  for (Formula& formula : formulas) {
    const int samples = samples_for(formula);
    for (int sample = 0; sample < samples; ++sample) {
      const SpacetimePoint where = sample_of(grid, domain, sample);
      const std::string fault =
          std::isnan(formula(where)) && domain.matters(where) > 0 ? table_fault(formula, where) : "";
      if (fault.empty()) continue;
      findings.require(false, key, fault);
      formula = {};
      break;
    }
  }
}

void check_drives(Problem& problem, Findings& findings) {
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    Surface& surface = problem.surfaces[index];
    if (surface.drive.tables().empty()) continue;
    Domain domain{.end = problem.time_at(problem.steps)};
    for (const int node : nodes_of(problem.grid, problem.surfaces, problem.embedded_boundary.get(), index))
      domain.places.push_back(point_of(problem.grid.nodes().point(node)));
    check_use(problem.grid, {&surface.drive, 1}, surface.drive_key(), domain, findings);
  }
}

void check_source_tables(const Problem& problem, Source& source, Findings& findings) {
  if (source.beam)
    check_use(problem.grid, {&source.beam->current, 1}, source.rate_key(),
              {.end = problem.time_at(problem.steps)}, findings);
  const auto is_tabulated = [](const Source::Product& one) {
    return uses_tables(one.temperature) || uses_tables(one.drift);
  };
  if (source.rate.tables().empty() && std::ranges::none_of(source.products, is_tabulated)) return;
  Domain domain{.side = problem.side_of(source), .end = problem.time_at(problem.steps)};
  const bool on_object = source.surface >= 0 && domain.side < 0;
  const std::vector<Formula> objects = on_object ? std::vector<Formula>() : problem.object_conditions();
  if (on_object) {
    for (const Facet& facet : facets_of(problem.grid, *problem.embedded_boundary, source.surface))
      domain.places.push_back(facet.middle);
  }
  domain.matters = Formula(1).masked_by(objects);
  check_use(problem.grid, {&source.rate, 1}, source.rate_key(), domain, findings);
  domain.matters = source.rate.masked_by(objects);
  for (Source::Product& product : source.products) {
    check_use(problem.grid, product.temperature, source.key() + ".temperature", domain, findings);
    check_use(problem.grid, product.drift, source.key() + ".drift", domain, findings);
  }
}

}  // namespace

void check_tables_of_objects(Problem& problem, Findings& findings) {
  if (!findings.is_valid("grid")) return;
  for (Surface& surface : problem.surfaces)
    check_use(problem.grid, {&surface.inside, 1}, surface.key() + ".inside", {}, findings);
}

void check_table_uses(Problem& problem, Findings& findings) {
  if (!findings.are_valid({"grid", "time", "boundary", "object"})) return;
  const Grid& grid = problem.grid;
  const std::vector<Formula> objects = problem.object_conditions();
  const Domain open{Formula(1).masked_by(objects)};
  int subcycle = 1;
  for (Species& species : problem.species) {
    subcycle = std::max(subcycle, species.subcycle);
    check_use(grid, {&species.density, 1}, species.key() + ".density", open, findings);
    const Domain filled{species.density.masked_by(objects)};
    check_use(grid, species.temperature, species.key() + ".temperature", filled, findings);
    check_use(grid, species.drift, species.key() + ".drift", filled, findings);
  }
  for (Gas& gas : problem.gases) {
    const Domain always{.end = problem.time_at(problem.steps)};
    check_use(grid, {&gas.temperature, 1}, gas.key() + ".temperature", always, findings);
    check_use(grid, {&gas.density, 1}, gas.key() + ".density", always, findings);
  }
  for (HistogramOutput& histogram : problem.output.histograms)
    check_use(grid, {&histogram.region, 1}, histogram.key() + ".region", open, findings);
  for (Source& source : problem.sources) check_source_tables(problem, source, findings);
  check_drives(problem, findings);
  // A sub-cycled species feels the mean of the external field over an interval around the time of its push.
  const Domain everywhere{.end = problem.time_at(problem.steps) + problem.time_at(subcycle - 1) / 2};
  check_use(grid, problem.fields.electric.formulas, "fields.external_E", everywhere, findings);
  check_use(grid, problem.fields.magnetic.formulas, "fields.external_B", everywhere, findings);
}

}  // namespace tonks
