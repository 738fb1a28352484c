#include "core/problem/prepare.hpp"

#include <fmt/format.h>

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/lattice.hpp"
#include "core/problem/cross_sections.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/place_text.hpp"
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
      if (source.surface == surface && product.species == species)
        return plain_temperature(product.temperature);
    }
  }
  return plain_temperature(problem.species[species].temperature);
}

void prepare_particle_boundaries(Problem& problem, Findings& findings) {
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    Surface& surface = problem.surfaces[index];
    surface.particle_boundaries.resize(problem.species.size(), surface.default_particle_boundary());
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

void prepare_gas(const Problem& problem, Gas& gas, Findings& findings) {
  if (!findings.are_valid({gas.key(), "grid"})) return;
  const SpeciesEstimate estimate = estimate_species(problem.grid, {.mass = 1, .density = gas.density});
  for (const BadValue& fault : estimate.faults)
    findings.error(gas.key() + ".density", fault_text(problem.grid, fault));
  gas.peak_density = std::max(estimate.estimates.peak_density, estimate_field(problem, {{gas.density}}).peak);
}

void prepare_collisions(Problem& problem, Collisions& collisions) {
  Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  species.has_ids = true;
  collisions.of_electrons = is_of_electrons(collisions.processes.front().kind);
  const bool reduced = !collisions.of_electrons && collisions.frame == Frame::center_of_mass;
  collisions.energy_mass = reduced ? species.mass / (1 + species.mass / gas.mass) : species.mass;
  // ν_max = n·max(σ·g), with g = √(2E/m).
  collisions.peak_frequency = gas.peak_density * CrossSectionTable(collisions.processes).peak() *
                              std::sqrt(2 * kElementaryCharge / collisions.energy_mass);
  for (Process& process : collisions.processes) {
    const bool exchange = process.kind == CollisionKind::charge_exchange;
    // Resonant charge exchange: the ion stays in its species.
    if (exchange && process.product == collisions.species) process.product = -1;
    species.gains = species.gains || process.kind == CollisionKind::ionization;
    species.loses =
        species.loses || process.kind == CollisionKind::attachment || (exchange && process.product >= 0);
    if (process.product < 0) continue;
    Species& product = problem.species[process.product];
    product.gains = true;
    for (double& speed : product.estimates.thermal_speed)
      speed = std::max(speed, std::sqrt(gas.temperature / gas.mass));
  }
}

void prepare_fields(Problem& problem, const Findings& findings) {
  Fields& fields = problem.fields;
  if (fields.neutralizing_background) {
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
  for (const Surface& surface : problem.surfaces) {
    if (!surface.is_object()) problem.grid.bounded[surface.side / 2] = true;
  }
  problem.grid.shape = problem.numerics.shape;
  limit_size(problem, findings, check_size);
  check_tables_of_objects(problem, findings);
  prepare_objects(problem, findings);
  check_table_uses(problem, findings);
  prepare_species(problem, findings);
  prepare_sources(problem, findings);
  prepare_particle_boundaries(problem, findings);
  for (Gas& gas : problem.gases) prepare_gas(problem, gas, findings);
  for (Collisions& collisions : problem.collisions) prepare_collisions(problem, collisions);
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
