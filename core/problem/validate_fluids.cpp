// Checks the Boltzmann fluids.
#include <fmt/format.h>

#include "core/grid/embedded_boundary.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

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
      "the opposite charge of the fluid. Add such particles, or set fields.background = \"neutralizing\".");
}

/// Whether the flux to a part of a dielectric would follow the potential of the conductor below it.
bool is_thin_coating(const Problem& problem, int index) {
  const Grid& grid = problem.grid;
  const EmbeddedBoundary& boundary = *problem.embedded_boundary;
  const auto is_on = [&](int node, const Surface& wall) {
    return grid.nodes().point(node)[wall.side / 2] == wall.side % 2 * grid.cells[wall.side / 2];
  };
  return std::ranges::any_of(facets_of(grid, boundary, index), [&](const Facet& facet) {
    return problem.surfaces[boundary.owner[facet.inner] - 1].is_conductor() ||
           std::ranges::any_of(problem.surfaces, [&](const Surface& wall) {
             return !wall.is_object() && wall.is_conductor() && is_on(facet.inner, wall) &&
                    !is_on(facet.outer, wall);
           });
  });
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
    const auto attracts = [&](const SpacetimePoint& where) {
      return -fluid.charge *
                 surface.drive(surface.is_object() ? where : onto_side(problem.grid, surface.side, where)) >
             0.5 * fluid.temperature;
    };
    if (surface.is_conductor() && !surface.has_circuit() && surface.takes_fluid(i) &&
        find_sample(problem, attracts))
      findings.warn(
          surface.drive_key(),
          fmt::format(
              "it attracts the fluid '{}'. Boltzmann's relation holds only where a species is repelled, so "
              "the density near '{}' and the current to it are too large. Use particles.",
              fluid.name, surface.name));
  }
  if (surface.material != Material::dielectric) return;
  findings.require(!is_thin_coating(problem, index), surface.key() + ".inside",
                   "with a Boltzmann fluid, a dielectric on a conductor must be at least one cell thick, "
                   "also at its edge. Make it thicker, and raise its permittivity by the same factor.");
}

}  // namespace

void validate_fluids(const Problem& problem, Findings& findings) {
  if (problem.fluids.empty() || !findings.are_valid({"grid", "time", "species", "boundary", "object"}))
    return;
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
