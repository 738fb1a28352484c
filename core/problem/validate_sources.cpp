// Checks the sources.
#include <fmt/format.h>

#include "core/problem/sample_search.hpp"
#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/table_faults.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

void validate_source_species(const Problem& problem, const Source& source, Findings& findings) {
  const std::string key = source.key() + ".species";
  const Species& first = problem.species[source.products.front().species];
  for (const Source::Product& product : source.products) {
    const Species& species = problem.species[product.species];
    if (!species.mobile) {
      findings.error(key, fmt::format("'{}' is not mobile. Name another species.", species.name));
    } else if (std::abs(species.weight - first.weight) > 1e-9 * first.weight) {
      findings.error(
          key, fmt::format(
                   "'{}' has the weight {:.6g}, and '{}' {:.6g}. Give them one 'weight', or a source each.",
                   first.name, first.weight, species.name, species.weight));
    } else if ((species.weighting == Weighting::radial) != (first.weighting == Weighting::radial)) {
      findings.error(
          key,
          fmt::format(
              "only one of '{}' and '{}' has radial weights. Give them one 'weighting', or a source each.",
              first.name, species.name));
    } else if (source.surface >= 0 && species.subcycle != first.subcycle) {
      findings.error(key, fmt::format("'{}' and '{}' move at different steps. Give them a source each.",
                                      first.name, species.name));
    }
  }
}

void validate_balance(const Problem& problem, const Source& source, Findings& findings) {
  if (source.balances.empty()) return;
  const std::string key = source.key() + ".balances";
  findings.require(source.products.size() == 1 && problem.species[source.products[0].species].charge != 0,
                   key, "such a source returns charge, so it needs one species, which has a charge.");
  for (const int index : source.balances) {
    const Surface& surface = problem.surfaces[index];
    if (std::ranges::count(source.balances, index) > 1)
      return findings.error(key, fmt::format("'{}' is named twice. Name it once.", surface.name));
    if (std::ranges::none_of(surface.particle_boundaries, absorbs))
      findings.error(key, fmt::format("'{}' absorbs no species. Take it off the list.", surface.name));
    for (const Source* other = problem.sources.data(); other != &source; ++other) {
      if (std::ranges::count(other->balances, index) > 0)
        findings.error(key, fmt::format("{} balances '{}' too, so its charge would return twice. Keep one.",
                                        other->key(), surface.name));
    }
  }
}

/// The flux of a formula is sampled by rejection, which needs enough particles that move inwards.
void validate_inward_part(const Problem& problem, const Source& source, const Source::Product& product,
                          Findings& findings) {
  const VelocityTables* tables = product.distribution.tables.get();
  if (tables == nullptr || tables->outline.maps.places.count() > 1) return;
  const Surface& wall = problem.surfaces[source.surface];
  const Grid& grid = problem.grid;
  const double speed =
      mean_inward_speed(problem, on_wall_of(problem, source, product), wall.side,
                        {grid.coordinate(0, 0.5), grid.coordinate(1, 0.5), grid.coordinate(2, 0.5), 0});
  findings.require(speed > 1e-3 * tables->outline.maps.width[wall.side / 2], source.key() + ".distribution",
                   fmt::format("next to none of its particles move into the box at {}. Check the signs, or "
                               "use a narrower velocity_range.",
                               wall.name));
}

/// A beam loses the part of its profile that misses the side.
void validate_beam(const Problem& problem, const Source& source, Findings& findings) {
  if (!source.beam || !findings.is_valid(source.key())) return;
  Source unit = source;
  unit.beam->current = Formula(1);
  prepare_beam(problem, unit, findings);
  unit.balances = {0};  // so that all its particles have the reference weight
  SourceMap map(problem, unit);
  map.set_time(0);
  const Species& species = problem.species[source.products.front().species];
  const double part = map.rate() * species.weight * std::abs(species.charge);
  if (std::abs(part - 1) > 0.01)
    findings.warn(source.rate_key(), fmt::format("{:.3g} % of it enters the box. The side must hold the "
                                                 "whole profile of the beam, and must not be far larger.",
                                                 100 * part));
}

void validate_direction(const Problem& problem, const Source& source, Findings& findings) {
  if (source.surface < 0 || problem.surfaces[source.surface].is_object()) return;
  const int side = problem.surfaces[source.surface].side;
  for (const Source::Product& product : source.products) {
    if (product.distribution.formula) {
      validate_inward_part(problem, source, product, findings);
      continue;
    }
    const Source::Product on_wall = on_wall_of(problem, source, product);
    const Formula& drift = on_wall.drift[side / 2];
    const Formula& temperature = on_wall.temperature[side / 2];
    const double inward = drift({}) * (side % 2 == 0 ? 1 : -1);
    if (drift.is_constant() && temperature.is_constant() &&
        inward < -5 * std::sqrt(temperature({}) / problem.species[product.species].mass)) {
      findings.error(
          source.key() + ".drift",
          fmt::format("it points out of the box at {}, so next to no particle can enter. Turn it round.",
                      problem.surfaces[source.surface].name));
    }
  }
}

bool is_on_object(const Problem& problem, const Source& source) {
  return source.surface >= 0 && problem.surfaces[source.surface].is_object();
}

/// `prepare` checks the temperature and the drift at t = 0. This checks the rest of the run, wherever the
/// source creates particles.
void validate_later_velocities(const Problem& problem, const Source& source, Findings& findings) {
  const bool on_object = is_on_object(problem, source);
  const Formula rate = on_object
                           ? source.rate
                           : on_wall_of(problem, source, source.rate.masked_by(problem.object_conditions()));
  const auto check = [&](const Formula& formula, const std::string& key, bool may_be_negative) {
    // The samples do not lie on the surface of an object.
    const bool needs_place = formula.varies_in_space();
    if (!formula.uses(kTime) || !findings.is_valid(key) || (on_object && needs_place)) return;
    const std::optional<SpacetimePoint> found = find_sample(problem, [&](const SpacetimePoint& where) {
      const double value = formula(where);
      return (!std::isfinite(value) || (value < 0 && !may_be_negative)) && rate(where) > 0;
    });
    if (!found) return;
    const bool negative = std::isfinite(formula(*found));
    findings.error(key, fmt::format("the formula is {} at t = {:.4g} s. {}",
                                    negative ? "negative" : "not a finite number", (*found)[kTime],
                                    negative ? "Cut it off with max(0, …)." : "Guard it with a ? b : c."));
  };
  for (const Source::Product& product : source.products) {
    const Source::Product on_wall = on_wall_of(problem, source, product);
    for (int axis = 0; axis < 3; ++axis) {
      check(on_wall.temperature[axis], source.key() + ".temperature", false);
      check(on_wall.drift[axis], source.key() + ".drift", true);
    }
  }
}

/// For a source that creates nothing: whether the objects are the cause, and not the formula.
bool is_covered(const Problem& problem, const Source& source) {
  if (!problem.embedded_boundary) return false;
  const Formula rate = on_wall_of(problem, source, source.rate);
  if (!find_sample(problem, [&](const SpacetimePoint& where) { return rate(where) > 0; })) return false;
  return !is_on_object(problem, source) ||
         facets_of(problem.grid, *problem.embedded_boundary, source.surface).empty();
}

void validate_rate(const Problem& problem, const Source& source, Findings& findings) {
  const std::string key = source.rate_key();
  if (!findings.is_valid(key) || !source.listed.empty()) return;
  const double each_step = source.mean_rate * problem.time_step;
  const bool steady = !source.rate.uses(kTime);
  if (each_step > kMaxSharedParticles) {
    findings.error(key, fmt::format("this makes {:.3g} macro-particles in a step, more than a species holds. "
                                    "Raise the species' weight.",
                                    each_step));
  } else if (is_off(source) && is_covered(problem, source)) {
    findings.error(key,
                   "it is 0 wherever the objects leave room. Move the source, or the object that covers it.");
  } else if (steady && problem.steps > 100 && each_step * static_cast<double>(problem.steps) < 0.5) {
    findings.warn(key, is_off(source)
                           ? "it is 0 on the whole source, so the source makes no particle."
                           : "this makes no macro-particle in the whole run. Lower the species' weight.");
  }
}

void validate_source_charge(const Problem& problem, const Source& source, Findings& findings) {
  if (!problem.surfaces.empty() || !problem.fields.self_consistent || !problem.fluids.empty()) return;
  const auto creates = [&](const SpacetimePoint& where) { return source.rate(where) > 0; };
  if (source.mean_rate == 0 && !find_sample(problem, creates)) return;
  double net = 0;
  for (const Source::Product& product : source.products) net += problem.species[product.species].charge;
  findings.require(std::abs(net) <= 1e-6 * std::abs(problem.species[source.products.front().species].charge),
                   source.key() + ".species",
                   "this would charge a periodic box, for which no field exists. List species whose charges "
                   "cancel, or add walls.");
}

}  // namespace

void validate_sources(const Problem& problem, Findings& findings) {
  if (!findings.are_valid({"species", "grid"})) return;
  for (const Source& source : problem.sources) {
    if (source.is_ambient()) continue;
    validate_source_species(problem, source, findings);
    if (!findings.are_valid({source.key() + ".species", "time", "boundary", "object"})) continue;
    validate_balance(problem, source, findings);
    validate_direction(problem, source, findings);
    validate_later_velocities(problem, source, findings);
    validate_rate(problem, source, findings);
    validate_beam(problem, source, findings);
    validate_source_charge(problem, source, findings);
  }
}

}  // namespace tonks
