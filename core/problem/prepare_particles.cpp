// The particles of the species at t = 0, and the particles of the sources.
#include <fmt/format.h>

#include "core/problem/estimates.hpp"
#include "core/problem/place_text.hpp"
#include "core/problem/sample_search.hpp"
#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"
#include "core/problem/velocity_tables.hpp"

namespace tonks {
namespace {

/// Whether a source, an emission or a collision creates particles of the species `index`.
bool is_created(const Problem& problem, int index) {
  const auto injects = [=](const Source& source) { return source.makes(index); };
  const auto produces = [=](const Collisions& collisions) {
    return std::ranges::count(collisions.processes, index, &Process::product) > 0;
  };
  return std::ranges::any_of(problem.sources, injects) || std::ranges::any_of(problem.collisions, produces) ||
         std::ranges::count(problem.emissions, index, &Emission::emits) > 0;
}

/// For a species with `per_cell` and without particles. Its weight matters only if it gains particles.
/// `density` is its formula before the objects mask it.
void leave_empty(const Problem& problem, Species& species, const Formula& density, Findings& findings) {
  const std::string key = species.key() + ".density";
  // If the only species has the constant density 0, the deck has no particles at all, which is a likely
  // mistake.
  if ((problem.species.size() == 1 && density.is_zero()) ||
      find_sample(problem, [&](const SpacetimePoint& where) { return density(where) > 0; })) {
    findings.error(key,
                   "it is 0 everywhere outside any objects, so 'per_cell' cannot set a weight. For an empty "
                   "species give 'weight'.");
  } else if (is_created(problem, static_cast<int>(&species - problem.species.data()))) {
    findings.error(key,
                   "it is 0 everywhere, so 'per_cell' cannot set the weight of the particles that the run "
                   "creates. Give 'weight'.");
  } else {
    species.weight = 1;
    findings.warn(key, "it is 0 everywhere, so the species starts without particles, and its weight is 1.");
  }
}

/// Sets the particle count from the weight, or sets the count and the weight from `per_cell`.
void count_particles(const Grid& grid, Species& species, Findings& findings) {
  const bool by_weight = species.per_cell == 0;
  const double real = species.estimates.real_particles / species.estimates.mean_weight;
  const double cells = static_cast<double>(grid.cell_count()) *
                       (species.weighting == Weighting::density ? species.estimates.filled : 1);
  const double count = std::round(by_weight ? real / species.weight : species.per_cell * cells);
  if (count > kMaxSharedParticles) {
    findings.error(
        species.count_key(),
        fmt::format("this makes {:.3g} macro-particles, and a species holds {:.3g} at most. {}.", count,
                    static_cast<double>(kMaxSharedParticles), by_weight ? "Raise it" : "Lower it"));
  } else if (count == 0 && real > 0 && !(by_weight && species.loading == Loading::empty)) {
    findings.error(species.count_key(),
                   fmt::format("this makes no macro-particle at all. For 100 to a cell, use {:.3g}.",
                               by_weight ? real / cells / 100 : 100));
  } else {
    species.count = static_cast<i64>(count);
    if (!by_weight) species.weight = real / count;
    if (species.loading == Loading::empty) species.count = 0;
  }
}

bool has_charge_and_mass(const Species& species, const Findings& findings) {
  const std::string table = species.key();
  return findings.are_valid({table + ".particle", table + ".charge", table + ".mass"});
}

void prepare_profiles(const Problem& problem, Species& species, Findings& findings) {
  const std::string table = species.key();
  const Formula unmasked = species.density;
  if (!species.density.is_zero()) species.density = species.density.masked_by(problem.object_conditions());
  // A formula that could not be parsed is 0 here. So the errors of the other formulas are still found.
  const SpeciesEstimate estimate = estimate_species(problem.grid, species);
  species.estimates = estimate.estimates;
  for (const BadValue& fault : estimate.faults)
    findings.error(table + "." + fault.key, fault_text(problem.grid, fault));
  if (species.estimates.peak_density > kLargestDensity) {
    findings.error(table + ".density", fmt::format("the formula reaches {:.3g} m^-3. It must be 0 to {}.",
                                                   species.estimates.peak_density, kLargestDensity));
  }
  if (!has_charge_and_mass(species, findings) || !findings.is_valid(table + ".density")) {
    species = {.name = species.name, .mass = 1};
  } else if (findings.are_valid({table + ".per_cell", table + ".weight"})) {
    if (species.per_cell > 0 && species.estimates.real_particles == 0)
      return leave_empty(problem, species, unmasked, findings);
    count_particles(problem.grid, species, findings);
  }
}

void prepare_listed(const Grid& grid, Species& species, Findings& findings) {
  findings.require(species.per_cell == 0, species.key() + ".per_cell",
                   "listed particles need a 'weight' instead.");
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto outside = std::ranges::find_if(
        species.listed, [&](const PhasePoint& one) { return !grid.holds(axis, one[axis]); });
    if (outside != species.listed.end())
      return findings.error(species.key() + ".file", outside_text(grid, axis, (*outside)[axis]));
  }
  if (!has_charge_and_mass(species, findings) || !findings.is_valid(species.count_key())) return;
  species.count = std::ssize(species.listed);
  species.estimates = estimate_listed(grid, species);
}

/// Includes the speeds of a source's particles at t = 0 in the estimates of their species.
void estimate_product(Problem& problem, const Source& source, const Source::Product& product,
                      Findings& findings) {
  Species& species = problem.species[product.species];
  const Source::Product at_source = on_wall_of(problem, source, product);
  const SpeciesEstimate found =
      estimate_species(problem.grid, {.mass = species.mass,
                                      .density = Formula(1).masked_by(problem.object_conditions()),
                                      .temperature = at_source.temperature,
                                      .drift = at_source.drift,
                                      .distribution = product.distribution});
  for (const BadValue& fault : found.faults)
    findings.error((source.is_ambient() ? species.key() : source.key()) + "." + fault.key,
                   fault_text(problem.grid, fault));
  if (problem.numerics.relativistic && found.estimates.fastest_drift >= kSpeedOfLight)
    return findings.error(source.key() + ".drift", "it is not below c. Give the velocity, not γv.");
  InitialEstimates& all = species.estimates;
  all.fastest_drift = std::max(all.fastest_drift, found.estimates.fastest_drift);
  for (int axis = 0; axis < 3; ++axis) {
    all.drift[axis] = std::max(all.drift[axis], found.estimates.drift[axis]);
    all.thermal_speed[axis] = std::max(all.thermal_speed[axis], found.estimates.thermal_speed[axis]);
  }
}

void prepare_product(const Problem& problem, const Source& source, Source::Product& product,
                     Findings& findings) {
  std::optional<Formula>& formula = product.distribution.formula;
  if (formula) formula = on_wall_of(problem, source, *formula);
  prepare_distribution(problem, source.key(), product.temperature, on_wall_of(problem, source, source.rate),
                       product.distribution, findings);
}

void estimate_rate(const Problem& problem, Source& source, Findings& findings) {
  SourceMap map(problem, source);
  const int samples = !source.rate.uses(kTime)
                          ? 1
                          : static_cast<int>(std::clamp<i64>((1 << 20) / map.lattice().count(), 4, 1024));
  for (int sample = 0; sample < samples; ++sample) {
    // Sample at t(n + ½), as the run does. Multiples of the golden ratio avoid aliasing with a periodic rate.
    const auto step =
        static_cast<i64>(std::fmod(sample * 0.6180339887498949, 1) * static_cast<double>(problem.steps));
    const double time = problem.time_at(step) + problem.time_step / 2;
    try {
      map.set_time(time);
    } catch (const std::runtime_error& fault) {
      return findings.error(
          source.rate_key(),
          fmt::format("the formula {}{}. Cut it off with max(0, …), or guard it with a ? b : c.",
                      fault.what(), samples > 1 ? fmt::format(" at t = {:.4g} s", time) : " somewhere"));
    }
    source.mean_rate += map.rate() / samples;
  }
}

}  // namespace

void prepare_distributions(Problem& problem, Findings& findings) {
  for (Species& species : problem.species)
    prepare_distribution(problem, species.key(), species.temperature,
                         species.density.masked_by(problem.object_conditions()), species.distribution,
                         findings);
}

void prepare_species(Problem& problem, Findings& findings) {
  if (!findings.is_valid("grid")) return;
  for (Species& species : problem.species) {
    if (species.listed.empty()) {
      prepare_profiles(problem, species, findings);
    } else {
      prepare_listed(problem.grid, species, findings);
    }
    if (problem.numerics.relativistic && species.estimates.fastest_drift >= kSpeedOfLight) {
      findings.error(species.key() + ".drift",
                     fmt::format("the speed reaches {:.6g} c. Give the velocity, not γv.",
                                 species.estimates.fastest_drift / kSpeedOfLight));
    }
  }
}

void prepare_sources(Problem& problem, Findings& findings) {
  for (Source& source : problem.sources) {
    for (const Source::Product& product : source.products) problem.species[product.species].gains = true;
    if (!findings.are_valid({"grid", "time", "species", "boundary", "object"})) continue;
    if (!source.listed.empty()) {
      prepare_listed_source(problem, source, findings);
      continue;
    }
    if (source.beam) prepare_beam(problem, source, findings);
    if (source.light) prepare_light(problem, source, findings);
    if (!findings.is_valid(source.key())) continue;
    for (Source::Product& product : source.products) {
      if (!source.is_ambient()) prepare_product(problem, source, product, findings);
      estimate_product(problem, source, product, findings);
    }
    estimate_rate(problem, source, findings);
  }
}

}  // namespace tonks
