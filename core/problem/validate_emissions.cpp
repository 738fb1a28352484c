#include <fmt/format.h>

#include "core/problem/steps.hpp"
#include "core/problem/table_faults.hpp"

namespace tonks {
namespace {

/// The impacts at which the formulas are tested: energies from 1 meV to 1 MeV, at angles from 0° to 89.9°.
std::vector<SpacetimePoint> sample_impacts() {
  std::vector<SpacetimePoint> impacts;
  for (const double degrees : {0.0, 15.0, 30.0, 45.0, 60.0, 75.0, 85.0, 89.9}) {
    for (int k = -60; k <= 120; ++k) impacts.push_back({degrees * kPi / 180, 0, 0, std::pow(10, k / 20.0)});
  }
  return impacts;
}

std::string impact_text(const SpacetimePoint& impact) {
  return fmt::format(
      "{:.3g} eV{}", impact[kImpactEnergy],
      impact[kImpactAngle] > 0 ? fmt::format(" and {:.3g}°", impact[kImpactAngle] * 180 / kPi) : "");
}

/// Only a yield may need a table beyond its ends, because only a yield is checked during the run.
void validate_impact_formula(const Formula& formula, const std::string& key, bool is_yield,
                             Findings& findings) {
  bool leaves_table = false;
  for (const SpacetimePoint& impact : sample_impacts()) {
    const double value = formula(impact);
    if (std::isfinite(value) && value >= 0) continue;
    const std::string fault = table_fault(formula, impact);
    leaves_table = leaves_table || !fault.empty();
    if (is_yield && !fault.empty()) continue;
    return findings.require(
        false, key,
        !fault.empty()
            ? fault
            : fmt::format(
                  "the formula is {:.3g} at {}. Cut it off with max(0, …), or guard it with a ? b : c.",
                  value, impact_text(impact)));
  }
  if (!leaves_table) return;
  const TableColumn& column = *formula.tables().front();
  const TableArray& axis = column.axis_arrays().front();
  findings.warn(key,
                fmt::format("the table has only {}, so an impact with another energy ends the run. To avoid "
                            "that, set table.{}.outside to \"hold\" or \"zero\".",
                            range_text(axis, axis.numbers.front(), axis.numbers.back()), column.table()));
}

void validate_yield(const Emission& emission, Findings& findings) {
  const std::string table = emission.key();
  if (emission.vaughan && findings.is_valid(table)) {
    findings.require(emission.vaughan->peak_energy > emission.vaughan->threshold, table + ".peak_energy",
                     "it is not above the threshold. Raise it, or lower 'threshold'.");
  }
  validate_impact_formula(emission.yield, table + ".yield", true, findings);
  if (emission.elastic.is_constant() && emission.elastic({}) == 1 && findings.is_valid(table))
    findings.error(table + ".elastic",
                   "with 1 no particle is absorbed, so the yield has no effect. Lower it.");
}

void validate_reflection(const Emission& emission, Findings& findings) {
  validate_impact_formula(emission.elastic, emission.key() + ".elastic", false, findings);
  validate_impact_formula(emission.inelastic, emission.key() + ".inelastic", false, findings);
  for (const SpacetimePoint& impact : sample_impacts()) {
    const double sum = emission.elastic(impact) + emission.inelastic(impact);
    if (sum <= 1 + 1e-12 || !findings.is_valid(emission.key())) continue;
    findings.error(emission.key() + (emission.inelastic.is_zero() ? ".elastic" : ".inelastic"),
                   fmt::format("the probability of a reflection is {:.3g} at {}. It must be 1 at most.", sum,
                               impact_text(impact)));
  }
}

void validate_emitting_surfaces(const Problem& problem, const Emission& emission, Findings& findings) {
  const std::string key = emission.key() + ".surfaces";
  const std::string& species = problem.species[emission.species].name;
  for (const int index : emission.surfaces) {
    const Surface& surface = problem.surfaces[index];
    findings.require(absorbs(surface.particle_boundaries[emission.species]), key,
                     fmt::format("'{}' does not absorb '{}', so nothing comes of it. Take it off the list.",
                                 surface.name, species));
    findings.require(std::ranges::count(emission.surfaces, index) == 1, key,
                     fmt::format("'{}' is named twice. Name it once.", surface.name));
    for (const Emission* earlier = problem.emissions.data(); earlier != &emission; ++earlier) {
      findings.require(
          !emission.reflects() || !earlier->reflects() || !earlier->acts_on(emission.species, index), key,
          fmt::format("[{}] reflects '{}' on '{}' already. Give 'elastic' and 'inelastic' in one table.",
                      earlier->key(), species, surface.name));
    }
  }
  findings.require(!emission.surfaces.empty() || !findings.are_valid({"boundary", "object"}), key,
                   fmt::format("no surface here absorbs '{}'. Name or add one that does.", species));
}

}  // namespace

void validate_emissions(const Problem& problem, Findings& findings) {
  for (const Emission& emission : problem.emissions) {
    if (emission.emits >= 0) validate_yield(emission, findings);
    if (emission.reflects()) validate_reflection(emission, findings);
    validate_emitting_surfaces(problem, emission, findings);
    for (const auto& [key, index] : {std::pair{".species", emission.species}, {".emits", emission.emits}}) {
      findings.require(index < 0 || problem.species[index].mobile, emission.key() + key,
                       "that species is not mobile. Name another.");
    }
  }
}

}  // namespace tonks
