#include "core/problem/prepare.hpp"

#include <fmt/format.h>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Returns the temperature if it is constant and isotropic. Otherwise returns 0.
double plain_temperature(const VectorFormula& formulas) {
  const auto same = [&](const Formula& one) { return one.is_constant() && one({}) == formulas[0]({}); };
  return std::ranges::all_of(formulas, same) ? formulas[0]({}) : 0;
}

/// The temperature of a source of the species on this surface. Without such a source, the initial temperature
/// of the species.
double default_temperature(const Problem& problem, int surface, int species) {
  for (const Source& source : problem.sources) {
    for (const Source::Product& product : source.products) {
      if (source.surface == surface && !source.is_ambient() && product.species == species)
        return plain_temperature(product.temperature);
    }
  }
  return plain_temperature(problem.species[species].temperature);
}

void prepare_particle_boundaries(Problem& problem, Findings& findings) {
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    Surface& surface = problem.surfaces[index];
    for (int i = 0; i < std::ssize(problem.species); ++i) {
      Species& species = problem.species[i];
      const double temperature = surface.temperatures.emplace_back(
          surface.temperature > 0 ? surface.temperature : default_temperature(problem, index, i));
      if (surface.particle_boundaries[i] != ParticleBoundary::thermal || !species.mobile) continue;
      species.has_ids = true;
      findings.require(
          temperature > 0 || !findings.are_valid({"species", "source"}), surface.key() + ".temperature",
          fmt::format("missing key. '{}' has no one temperature that a thermal surface could take. Add it.",
                      species.name));
    }
  }
  for (const Emission& emission : problem.emissions) {
    problem.species[emission.species].has_ids = true;
    if (emission.emits >= 0) problem.species[emission.emits].gains = true;
  }
}

void prepare_fields(Problem& problem, const Findings& findings) {
  Fields& fields = problem.fields;
  if (fields.neutralizing_background && !fields.is_background_carried) {
    fields.background_charge_density =
        -initial_net_charge(problem) / open_volume(problem.grid, problem.embedded_boundary.get());
  }
  for (const auto& [field, key] :
       {std::pair{&fields.electric, "fields.external_E"}, {&fields.magnetic, "fields.external_B"}}) {
    if (field->is_zero() || !findings.are_valid({key, "grid", "time"})) continue;
    field->estimate = estimate_field(problem, *field);
    field->lattice = coarsened_lattice(problem.grid, *field,
                                       problem.numerics.precision == Precision::float32 ? 1e-5 : 1e-12);
  }
}

/// A grid that is too large is replaced by one cell, so that `prepare` can quickly find the other errors.
void limit_size(Problem& problem, Findings& findings, const SizeCheck& check_size) {
  if (!check_size || !findings.is_valid("grid.cells")) return;
  const std::optional<std::string> reason = check_size(problem, findings);
  if (!reason) return;
  findings.error("grid.cells", *reason);
  problem.grid.cells = {1, 1, 1};
}

}  // namespace

void prepare(Problem& problem, Findings& findings, const SizeCheck& check_size) {
  if (problem.prepared) throw std::logic_error("the problem has been prepared already");
  if (!check_inputs(problem, findings)) return;
  problem.grid.bounded = {};
  for (Surface& surface : problem.surfaces) {
    if (!surface.is_object()) problem.grid.bounded[surface.side / 2] = true;
    surface.particle_boundaries.resize(problem.species.size(), surface.default_particle_boundary());
    surface.fluid_boundaries.resize(problem.fluids.size(), surface.default_particle_boundary());
  }
  problem.grid.shape = problem.numerics.shape;
  limit_size(problem, findings, check_size);
  check_tables_of_objects(problem, findings);
  prepare_objects(problem, findings);
  check_table_uses(problem, findings);
  prepare_distributions(problem, findings);
  prepare_ambient(problem, findings);
  prepare_species(problem, findings);
  prepare_start(problem, findings);
  prepare_sources(problem, findings);
  prepare_particle_boundaries(problem, findings);
  prepare_collisions(problem, findings);
  prepare_reactions(problem);
  prepare_weights(problem, findings);
  prepare_fields(problem, findings);
  prepare_output(problem, findings);
  problem.prepared = true;
}

std::vector<Finding> prepare_and_validate(Problem& problem) {
  Findings findings;
  Problem prepared = problem;
  prepare(prepared, findings);
  validate(prepared, findings);
  findings.raise_errors();
  problem = std::move(prepared);
  return findings.all();
}

}  // namespace tonks
