#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/grid/lattice.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/table_faults.hpp"

namespace tonks {
namespace {

void validate_listed(const Problem& problem, const Species& species, Findings& findings) {
  const std::string key = species.key() + ".file";
  const Formula outside = Formula(1).masked_by(problem.object_conditions());
  if (!findings.are_valid({key, "grid"})) return;
  for (const PhasePoint& particle : species.listed) {
    if (!require_open_place(problem.grid, outside, particle, key, findings)) break;
  }
  if (!species.mobile && species.estimates.fastest_drift > 0)
    findings.error(key, "its velocities have no effect, because 'mobile' is false. Remove their columns.");
}

void validate_species(const Problem& problem, const Species& species, Findings& findings) {
  if (species.is_carried) return;
  if (!species.listed.empty()) return validate_listed(problem, species, findings);
  if (species.count == 0) return;
  const double error = std::abs(species.loaded() / species.estimates.real_particles - 1);
  if (error > 0.01) {
    findings.warn(
        species.count_key(),
        fmt::format(
            "with {} macro-particles the density is off by {:.0f} %. Lower the weight, or give 'per_cell'.",
            species.count, 100 * error));
  }
}

void validate_neutrality(const Problem& problem, Findings& findings) {
  if (!problem.fields.self_consistent || problem.fields.neutralizing_background || !problem.fluids.empty() ||
      !problem.surfaces.empty() || !findings.are_valid({"boundary", "fields", "species", "grid"}))
    return;
  double largest = 0;
  for (const Species& species : problem.species)
    largest = std::max(largest, std::abs(species.charge * species.loaded()));
  const double net = initial_net_charge(problem);
  if (std::abs(net) <= 1e-3 * largest) return;
  findings.error(
      "fields.background",
      fmt::format("the periodic box has a net charge of {:.3g} C/m³, for which no field exists. Set "
                  "fields.background = \"neutralizing\", or add a species that cancels it.",
                  net / Metric(problem.grid).box_volume()));
}

void validate_external(const Problem& problem, const ExternalField& field, const std::string& key,
                       Findings& findings) {
  if (field.is_zero() || !findings.are_valid({key, "grid"})) return;
  const auto feels = [](const Species& species) { return species.mobile && species.charge != 0; };
  if (std::ranges::none_of(problem.species, feels) && findings.is_valid("species"))
    findings.error(key, "this has no effect, because no charged species moves. Remove it.");
  validate_formula(problem, field, key, findings);
}

}  // namespace

void validate_formula(const Problem& problem, const ExternalField& field, const std::string& key,
                      Findings& findings) {
  const FieldEstimate& estimate = field.estimate;
  if (estimate.fault) {
    for (const Formula& formula : field.formulas) {
      if (const std::string cause = table_fault(formula, *estimate.fault); !cause.empty())
        return findings.error(key, cause);
    }
    std::vector<std::string> place;
    if (field.uses(0) || field.uses(1) || field.uses(2))
      place.push_back(place_text(problem.grid, *estimate.fault));
    if (field.uses(kTime)) place.push_back(fmt::format("t = {:.4g} s", (*estimate.fault)[kTime]));
    findings.error(key, fmt::format("the formula is not a finite number at {}. Guard it with a ? b : c.",
                                    fmt::join(place, ", ")));
  } else if (estimate.space_error > 0.02) {
    const Index3 points = field_lattice(problem.grid, field).points;
    findings.warn(
        key,
        fmt::format("it varies too finely for its lattice of {} points, and is {} off between them. Use more "
                    "cells than that.",
                    fmt::join(points.begin(), points.begin() + problem.grid.dimensions, " × "),
                    estimate.space_error < 1 ? fmt::format("{:.0f} %", 100 * estimate.space_error) : "far"));
  } else if (estimate.time_error > 0.05) {
    findings.warn(key, fmt::format("it varies too fast for the time step, and is {:.0f} % off between steps. "
                                   "Take 20 steps or more to a period.",
                                   100 * estimate.time_error));
  }
}

void validate(const Problem& problem, Findings& findings) {
  if (!problem.prepared) {
    if (findings.has_errors()) return;
    throw std::logic_error("a problem must be prepared before it is validated");
  }
  for (const Surface& surface : problem.surfaces) {
    if (surface.is_object()) require_decidable(problem, surface.inside, surface.key() + ".inside", findings);
  }
  validate_geometry(problem, findings);
  validate_surfaces(problem, findings);
  for (const Species& species : problem.species) validate_species(problem, species, findings);
  validate_weights(problem, findings);
  validate_ambient(problem, findings);
  validate_fluids(problem, findings);
  validate_sources(problem, findings);
  validate_emissions(problem, findings);
  validate_collisions(problem, findings);
  validate_reactions(problem, findings);
  validate_gases(problem, findings);
  validate_neutrality(problem, findings);
  validate_external(problem, problem.fields.electric, "fields.external_E", findings);
  validate_external(problem, problem.fields.magnetic, "fields.external_B", findings);
  validate_divergence(problem, findings);
  validate_output(problem, findings);
  validate_study(problem, findings);
  validate_resolution(problem, findings);
}

}  // namespace tonks
