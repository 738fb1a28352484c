#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/base/constants.hpp"
#include "core/problem/free_flight.hpp"
#include "io/deck/parts.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

void read_particle(const Section& section, Species& species) {
  if (section.has("particle")) {
    const auto& [charge, mass] = section["particle"].choice(kParticleNames);
    species.charge = charge;
    species.mass = mass;
    section.exclude("particle", {"charge", "mass"}, "'particle' sets both charge and mass");
  } else if (section.has("charge") || section.has("mass")) {
    species.charge = section["charge"].real();
    species.mass = section["mass"].real();
    if (section.is_valid() && species.mass > 0.5 && species.charge != 0 && std::abs(species.charge) < 1e-15) {
      section.warn("mass", fmt::format("a number is in kg. Did you mean \"{} amu\"?", species.mass));
    }
  } else {
    section.fail("particle", "missing key. Add particle = \"electron\" or the like, or 'charge' and 'mass'.");
  }
}

void read_profiles(const Section& section, const Section& top, const Problem& problem, Species& species) {
  species.density = section["density"].formula();
  if (species.mobile) {
    species.distribution = read_distribution(section, top, problem);
    species.temperature = section["temperature"].vector_formula();
    species.drift = section["drift"].vector_formula();
    apply_distribution(section, problem, species.distribution, species.temperature, species.drift);
  }
  species.loading = section["loading"].choice(kLoadingNames);
  const std::string key = section.either("per_cell", "weight");
  if (!key.empty()) (key == "weight" ? species.weight : species.per_cell) = section[key].real();
}

void take_listed_weights(const Section& section, std::vector<double> weights, Species& species) {
  if (weights.empty()) {
    species.weight = section["weight"].real();
    return;
  }
  section.forbid({"weight"}, "the file has weights");
  species.weight = reference_weight(weights);
  if (std::ranges::count(weights, weights.front()) == std::ssize(weights)) return;
  for (double& weight : weights) weight /= species.weight;
  species.listed_weights = std::move(weights);
}

/// Whether a source takes the particles of a species from a file, which may then give the weight.
bool has_source_file(const Section& top, const std::string& name) {
  return std::ranges::any_of(top.tables_in("source"), [&](const Section& source) {
    const std::vector<Entry> names =
        source.has("file") && source.has("species") ? source["species"].items() : std::vector<Entry>();
    return names.size() == 1 && names[0].is_text(name);
  });
}

void read_weighting(const Section& section, const Section& top, const Grid& grid, Species& species) {
  const bool radial = grid.has_axis() && !section.has("file") &&
                      (section.has("density") || !has_source_file(top, species.name));
  species.weighting = section.value_or("weighting", radial ? "'radial'" : "'equal'").choice(kWeightingNames);
  if (section.has("max_count")) species.max_count = section["max_count"].integer();
  if (section.has("min_count")) species.min_count = section["min_count"].integer();
}

/// A beam code may record each particle when it passes a screen. The particles then fly freely to their mean
/// time.
void drift_to_one_time(const Section& section, const Grid& grid, ParticleFile& file) {
  if (file.times.empty()) return;
  const auto [first, last] = std::ranges::minmax(file.times);
  if (first == last) return;
  const double mean =
      std::accumulate(file.times.begin(), file.times.end(), 0.0) / static_cast<double>(file.times.size());
  for (std::size_t i = 0; i < file.times.size(); ++i)
    fly_freely(grid, mean - file.times[i], file.particles[i]);
  section.warn("file",
               fmt::format("its times span {:.3g} s, so the particles are moved on straight lines to their "
                           "mean time. To inject each at its own time, give the file to a [source.NAME].",
                           last - first));
}

void read_file_of_particles(const Section& section, const Section& top, const Problem& problem,
                            Species& species) {
  section.exclude(
      "file",
      {"density", "temperature", "drift", "per_cell", "loading", "kappa", "distribution", "velocity_range"},
      "the particles come from 'file'");
  species.weight = section.has("weight") ? section["weight"].real() : 1;
  std::optional<ParticleFile> found = read_particle_file(section, top, problem, species);
  if (!found) return;
  drift_to_one_time(section, problem.grid, *found);
  species.listed = std::move(found->particles);
  take_listed_weights(section, std::move(found->weights), species);
}

void read_motion(const Section& section, Species& species) {
  species.mobile = section["mobile"].boolean() || !section.is_valid("mobile");
  if (species.mobile) {
    species.subcycle = static_cast<int>(section["subcycle"].integer());
  } else {
    section.exclude("mobile", {"temperature", "drift", "subcycle", "kappa", "distribution", "velocity_range"},
                    "'mobile' is false");
  }
}

Fluid read_fluid(const Section& section, const Species& particle) {
  section.exclude(
      "model",
      {"drift", "kappa", "distribution", "velocity_range", "per_cell", "weight", "weighting", "max_count",
       "min_count", "loading", "file", "file_species", "iteration", "mobile", "subcycle"},
      "a Boltzmann species has no particles");
  const auto plain = [&](const char* key, const VectorFormula& formulas) {
    const auto is_plain = [&](const Formula& one) {
      return one.is_constant() && one({}) > 0 && one({}) == formulas[0]({});
    };
    if (std::ranges::all_of(formulas, is_plain)) return formulas[0]({});
    if (section.is_valid(key))
      section.fail(key,
                   "a Boltzmann species needs one number above 0 here. It holds where the potential is 0.");
    return 1.0;
  };
  const Formula density = section.has("density") ? section["density"].formula() : Formula();
  return {particle.name,
          particle.charge,
          particle.mass,
          plain("density", {density, density, density}),
          plain("temperature", section["temperature"].vector_formula()),
          section.has("polytropic_index") ? section["polytropic_index"].real() : 1};
}

}  // namespace

void read_species(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("species")) {
    Species species{.name = section.name(), .mass = 1};
    read_particle(section, species);
    if (section.has("model") && section["model"].choice() == "boltzmann") {
      problem.fluids.push_back(read_fluid(section, species));
      continue;
    }
    if (!section.is_valid("model")) continue;
    section.exclude("model", {"polytropic_index"}, "the species is kinetic");
    read_motion(section, species);
    section.drop_if_overridden("file", "density");
    read_weighting(section, top, problem.grid, species);
    if (section.has("file")) {
      read_file_of_particles(section, top, problem, species);
    } else if (section.has("density")) {
      read_profiles(section, top, problem, species);
    } else {
      section.forbid(
          {"per_cell", "temperature", "drift", "loading", "kappa", "distribution", "velocity_range"},
          "a species without 'density' starts empty");
      if (section.has("weight") || !has_source_file(top, species.name))
        species.weight = section["weight"].real();
    }
    if (!section.has("file")) section.exclude("density", {"iteration", "file_species"}, "there is no 'file'");
    problem.species.push_back(std::move(species));
  }
}

}  // namespace tonks
