// Checks the ambient sides.
#include <fmt/format.h>

#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

SpacetimePoint middle_of(const Grid& grid, int side) {
  return onto_side(grid, side,
                   {grid.coordinate(0, 0.5), grid.coordinate(1, 0.5), grid.coordinate(2, 0.5), 0});
}

/// A plasma that drifts across B is undisturbed only in the electric field −v × B.
void validate_drift(const Problem& problem, const Source& source, Findings& findings) {
  const Source::Product& product = source.products.front();
  const Species& species = problem.species[product.species];
  const SpacetimePoint where = middle_of(problem.grid, problem.surfaces[source.surface].side);
  const auto at = [&](const VectorFormula& formulas) {
    return make_vec<3>([&](int axis) { return formulas[axis](where); });
  };
  const std::string key = species.key() + ".drift";
  if (std::ranges::count(findings.all(), key, &Finding::key) > 0) return;
  if (problem.grid.is_round() && problem.surfaces[source.surface].side == 1 && product.drift[0](where) != 0)
    return findings.warn(key,
                         "its first component is radial on this grid, so the ambient plasma cannot be "
                         "uniform. A flow across the axis needs a Cartesian grid.");
  const Vec3<double> magnetic = at(problem.fields.magnetic.formulas);
  // The components of a round grid are in a left-handed order.
  const Vec3<double> force =
      multiply_add(problem.grid.is_round() ? -1.0 : 1.0, cross(at(product.drift), magnetic),
                   at(problem.fields.electric.formulas));
  const double length = problem.grid.longest_side();
  const double speed = species.estimates.top_speed(1);
  // The force matters if it changes the speed within one gyration, and within one crossing of the box.
  const double field = std::sqrt(dot(force, force));
  if (dot(magnetic, magnetic) == 0 || field < 0.05 * speed * std::sqrt(dot(magnetic, magnetic)) ||
      std::abs(species.charge) * field * length < 0.05 * species.mass * speed * speed)
    return;
  findings.warn(
      key,
      "the ambient plasma drifts across the magnetic field, which turns it round. For a steady flow, "
      "set fields.external_E to −v × B.");
}

/// A side that is not screened lets in too few of the particles that a body attracts.
void validate_screening(const Problem& problem, const Source& source, Findings& findings) {
  constexpr double kLargestEnergy = 0.75;  // in units of T; the current is then about 5 % too low
  const Surface& side = problem.surfaces[source.surface];
  const Species& species = problem.species[source.products.front().species];
  const SpacetimePoint where = middle_of(problem.grid, side.side);
  double energy = 0;  // T + m·u²
  for (int axis = 0; axis < 3; ++axis)
    energy += species.temperature[axis](where) / 3 + species.mass * std::pow(species.drift[axis](where), 2);
  if (side.material != Material::ambient || species.distribution.formula || energy == 0) return;
  for (int index = 0; index < std::ssize(problem.surfaces); ++index) {
    const Surface& body = problem.surfaces[index];
    if (!body.is_conductor() || body.has_circuit() || !body.drive.is_constant()) continue;
    const double attraction = -species.charge * body.drive({}) / energy;
    if (attraction < kLargestEnergy ||
        std::ranges::count(findings.all(), body.drive_key(), &Finding::key) > 0)
      continue;
    const double on_side = attraction * potential_fraction_at(problem, index, side);
    if (on_side < kLargestEnergy) continue;
    findings.warn(
        body.drive_key(),
        fmt::format("it attracts '{}' with about {:.2g} times their temperature even on the side {}. So "
                    "too few of them enter, and their current is too low. Make the box larger.",
                    species.name, on_side, side.name));
  }
}

void validate_neutral_inflow(const Problem& problem, Findings& findings) {
  if (!problem.fields.self_consistent || problem.fields.neutralizing_background) return;
  const auto source = std::ranges::find_if(problem.sources, &Source::is_ambient);
  if (source == problem.sources.end()) return;
  const Surface& side = problem.surfaces[source->surface];
  std::array<double, 2> densities{};  // of the positive and of the negative charge
  const auto add = [&](double density) { densities[density < 0 ? 1 : 0] += std::abs(density); };
  for (const Species& one : problem.species)
    add(one.charge * one.density(middle_of(problem.grid, side.side)));
  for (const Fluid& one : problem.fluids) add(one.charge * one.density);
  if (std::abs(densities[0] - densities[1]) > 0.01 * (densities[0] + densities[1]))
    findings.warn(
        side.key() + ".particles",
        fmt::format("the ambient plasma is not neutral, so its potential is not 0. Its positive charges have "
                    "{:.3g} C/m³, and its negative charges have {:.3g} C/m³. Check the densities.",
                    densities[0], densities[1]));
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

}  // namespace

void validate_ambient(const Problem& problem, Findings& findings) {
  if (!findings.are_valid({"grid", "time", "species", "boundary", "object", "fields"})) return;
  for (int index = 0; index < std::ssize(problem.surfaces); ++index)
    validate_ambient_side(problem, index, findings);
  validate_neutral_inflow(problem, findings);
  for (const Source& source : problem.sources) {
    if (!source.is_ambient()) continue;
    validate_drift(problem, source, findings);
    validate_screening(problem, source, findings);
  }
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const auto is_ambient = [=](const Surface& one) {
      return one.particle_boundaries[i] == ParticleBoundary::ambient;
    };
    const Species& species = problem.species[i];
    findings.require(species.loading != Loading::empty ||
                         (species.mobile && std::ranges::any_of(problem.surfaces, is_ambient)),
                     species.key() + ".loading",
                     "no ambient side lets this species in, so its 'density' has no effect. Remove both "
                     "keys, and give 'weight'.");
  }
}

}  // namespace tonks
