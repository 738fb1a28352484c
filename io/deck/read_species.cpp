#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/base/constants.hpp"
#include "io/data/particle_file.hpp"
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

void read_profiles(const Section& section, Species& species) {
  species.density = section["density"].formula();
  if (species.mobile) {
    species.temperature = section["temperature"].vector_formula();
    species.drift = section["drift"].vector_formula();
  }
  species.loading = section["loading"].choice(kLoadingNames);
  const std::string key = section.either("per_cell", "weight");
  if (!key.empty()) (key == "weight" ? species.weight : species.per_cell) = section[key].real();
}

/// The reference weight is the mean of the file's weights.
void take_listed_weights(const Section& section, std::vector<double> weights, Species& species) {
  if (weights.empty()) {
    species.weight = section["weight"].real();
    return;
  }
  section.forbid({"weight"}, "the file has a column 'weight'");
  species.weight = weights.front();
  if (std::ranges::count(weights, weights.front()) == std::ssize(weights)) return;
  species.weight = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
  for (double& weight : weights) weight /= species.weight;
  species.listed_weights = std::move(weights);
}

void read_weighting(const Section& section, const Grid& grid, Species& species) {
  const bool radial = grid.has_axis() && !section.has("file");
  species.weighting = section.value_or("weighting", radial ? "'radial'" : "'equal'").choice(kWeightingNames);
  if (section.has("max_count")) species.max_count = section["max_count"].integer();
  if (section.has("min_count")) species.min_count = section["min_count"].integer();
}

void read_file_of_particles(const Section& section, const Section& top, const Problem& problem,
                            Species& species) {
  section.exclude("file", {"density", "temperature", "drift", "per_cell", "loading"},
                  "the particles come from 'file'");
  species.weight = section.has("weight") ? section["weight"].real() : 1;
  const NamedFile* file = section.file("file");
  if (file == nullptr || !top.is_valid("grid")) return;
  try {
    ParticleFile found = parse_particle_file(file->text, problem.grid, problem.numerics.relativistic);
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      if (found.has[axis]) continue;
      section.warn(
          "file",
          fmt::format("there is no column '{0}', so every particle starts at {0} = 0. Add it to say so.",
                      axis_name(problem.grid, axis)));
    }
    if (found.unit.is_doubtful()) {
      section.warn("file",
                   fmt::format("{}:{}: this line mentions {}, but Tonks reads the values in m and m/s. If "
                               "that is right, say so in the header, as in x (m).",
                               file->source.string(), found.unit.line, found.unit.other));
    }
    species.listed = std::move(found.particles);
    take_listed_weights(section, std::move(found.weights), species);
  } catch (const ValueError& fault) {
    section.fail("file", fmt::format("{}:{}", file->source.string(), fault.what()));
  }
}

void read_motion(const Section& section, Species& species) {
  species.mobile = section["mobile"].boolean() || !section.is_valid("mobile");
  if (species.mobile) {
    species.subcycle = static_cast<int>(section["subcycle"].integer());
  } else {
    section.exclude("mobile", {"temperature", "drift", "subcycle"}, "'mobile' is false");
  }
}

}  // namespace

void read_species(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("species")) {
    Species species{.name = section.name(), .mass = 1};
    read_particle(section, species);
    read_motion(section, species);
    section.drop_if_overridden("file", "density");
    read_weighting(section, problem.grid, species);
    if (section.has("file")) {
      read_file_of_particles(section, top, problem, species);
    } else if (section.has("density")) {
      read_profiles(section, species);
    } else {
      section.forbid({"per_cell", "temperature", "drift", "loading"},
                     "a species without 'density' starts empty");
      species.weight = section["weight"].real();
    }
    problem.species.push_back(std::move(species));
  }
}

}  // namespace tonks
