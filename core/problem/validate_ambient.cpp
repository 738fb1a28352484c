// Checks the ambient sides and the Boltzmann fluids.
#include <fmt/format.h>

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

SpacetimePoint middle_of(const Grid& grid, int side) {
  SpacetimePoint where{grid.coordinate(0, 0.5), grid.coordinate(1, 0.5), grid.coordinate(2, 0.5), 0};
  where[side / 2] = grid.coordinate(side / 2, side % 2);
  return where;
}

/// A plasma that drifts across B is undisturbed only in the electric field −v × B.
void validate_drift(const Problem& problem, const Source& source, Findings& findings) {
  const Source::Product& product = source.products.front();
  const Species& species = problem.species[product.species];
  const SpacetimePoint where = middle_of(problem.grid, problem.surfaces[source.surface].side);
  const auto at = [&](const VectorFormula& formulas) {
    return make_vec<3>([&](int axis) { return formulas[axis](where); });
  };
  const Vec3<double> magnetic = at(problem.fields.magnetic.formulas);
  // The components of a round grid are in a left-handed order.
  const Vec3<double> force =
      multiply_add(problem.grid.is_round() ? -1.0 : 1.0, cross(at(product.drift), magnetic),
                   at(problem.fields.electric.formulas));
  const double length =
      *std::max_element(problem.grid.size.begin(), problem.grid.size.begin() + problem.grid.dimensions);
  const double speed = species.estimates.top_speed(1);
  // The force matters if it changes the speed within one gyration, and within one crossing of the box.
  const double field = std::sqrt(dot(force, force));
  if (dot(magnetic, magnetic) == 0 || field < 0.05 * speed * std::sqrt(dot(magnetic, magnetic)) ||
      std::abs(species.charge) * field * length < 0.05 * species.mass * speed * speed)
    return;
  const std::string key = species.key() + ".drift";
  if (std::ranges::count(findings.all(), key, &Finding::key) == 0)
    findings.warn(
        key,
        "the ambient plasma drifts across the magnetic field, which turns it round. For a steady flow, "
        "set fields.external_E to −v × B.");
}

void validate_ambient_side(const Problem& problem, int index, Findings& findings) {
  const Surface& surface = problem.surfaces[index];
  const std::string key = surface.key() + ".particles";
  const bool is_ambient = std::ranges::count(surface.particle_boundaries, ParticleBoundary::ambient) +
                              std::ranges::count(surface.fluid_boundaries, ParticleBoundary::ambient) >
                          0;
  if (!is_ambient) return;
  if (surface.is_object())
    return findings.error(key, "only a side of the box can be \"ambient\". Use \"absorb\".");
  const auto has_density = [](const Species& one) {
    return one.mobile && one.listed.empty() && one.estimates.real_particles > 0;
  };
  findings.require(
      surface.material == Material::ambient || !problem.fluids.empty() ||
          std::ranges::any_of(problem.sources, &Source::is_ambient) ||
          std::ranges::any_of(problem.species, has_density),
      key, "no species has a 'density', so nothing can enter. Give the density of the ambient plasma.");
  if (!surface.is_conductor() || (!surface.has_circuit() && surface.drive.is_zero())) return;
  if (!problem.fluids.empty())
    findings.warn(
        key,
        "a Boltzmann fluid has its density where the potential is 0, so the plasma at this side is not "
        "neutral. Hold the side at 0 V.");
}

/// Without a side or an object that holds the potential, the fluids must be able to cancel all other charge.
void validate_fluid_neutrality(const Problem& problem, Findings& findings) {
  const auto holds_potential = [](const Surface& one) {
    return one.is_conductor() || one.material == Material::ambient;
  };
  if (problem.fields.neutralizing_background || std::ranges::any_of(problem.surfaces, holds_potential))
    return;
  const double others = initial_particle_charge(problem);
  findings.require(
      std::ranges::any_of(problem.fluids, [&](const Fluid& one) { return one.charge * others < 0; }),
      problem.fluids[0].key() + ".model",
      "the box has no conductor and no ambient side, so it must be neutral. But the particles do not have "
      "the "
      "opposite charge of the fluid. Add such particles, or set fields.background = \"neutralizing\".");
}

void validate_fluid_surface(const Problem& problem, int index, Findings& findings) {
  const Surface& surface = problem.surfaces[index];
  findings.require(surface.circuit.drive_type != DriveType::sensed, surface.key() + ".potential_at",
                   "a Boltzmann fluid shields the plane from the wall. Remove this key.");
  findings.require(
      surface.material != Material::open, surface.key() + ".field",
      "a Boltzmann fluid fills all space where the potential is 0, so no side can be open. Use \"ambient\".");
  for (std::size_t i = 0; i < problem.fluids.size(); ++i) {
    const Fluid& fluid = problem.fluids[i];
    const bool is_fixed = surface.is_conductor() && !surface.has_circuit() && surface.drive.is_constant();
    if (is_fixed && surface.takes_fluid(i) && -fluid.charge * surface.drive({}) > 0.5 * fluid.temperature)
      findings.warn(
          surface.drive_key(),
          fmt::format(
              "it attracts the fluid '{}'. Boltzmann's relation holds only where a species is repelled, so "
              "the density near '{}' and the current to it are too large. Use particles.",
              fluid.name, surface.name));
  }
  if (surface.material != Material::dielectric) return;
  const EmbeddedBoundary& boundary = *problem.embedded_boundary;
  for (std::size_t i = 0; i < boundary.skin.size() && findings.is_valid(surface.key()); ++i) {
    if (boundary.skin[i] == index + 1 && problem.surfaces[boundary.owner[i] - 1].is_conductor())
      findings.error(
          surface.key() + ".inside",
          "with a Boltzmann fluid, a coating must be at least one cell thick. Make it thicker, and raise its "
          "permittivity by the same factor.");
  }
}

}  // namespace

void validate_ambient(const Problem& problem, Findings& findings) {
  if (!findings.are_valid({"grid", "time", "species", "boundary", "object", "fields"})) return;
  for (int index = 0; index < std::ssize(problem.surfaces); ++index)
    validate_ambient_side(problem, index, findings);
  for (const Source& source : problem.sources) {
    if (source.is_ambient()) validate_drift(problem, source, findings);
  }
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const auto lets_in = [=](const Surface& one) {
      return one.particle_boundaries[i] == ParticleBoundary::ambient;
    };
    const Species& species = problem.species[i];
    findings.require(species.loading != Loading::empty ||
                         (species.mobile && std::ranges::any_of(problem.surfaces, lets_in)),
                     species.key() + ".loading",
                     "no ambient side lets this species in, so its 'density' has no effect. Remove both "
                     "keys, and give 'weight'.");
  }
}

void validate_fluids(const Problem& problem, Findings& findings) {
  if (problem.fluids.empty() || !findings.are_valid({"grid", "species", "boundary", "object"})) return;
  for (const Fluid& fluid : problem.fluids) {
    findings.require(problem.fields.self_consistent, fluid.key() + ".model",
                     "a fluid has no effect, because fields.self_consistent is false. Remove it.");
    findings.require(fluid.charge != 0, fluid.key() + ".charge", "a Boltzmann fluid needs a charge.");
  }
  for (int index = 0; index < std::ssize(problem.surfaces); ++index)
    validate_fluid_surface(problem, index, findings);
  if (findings.are_valid({"fields", "species"})) validate_fluid_neutrality(problem, findings);
}

}  // namespace tonks
