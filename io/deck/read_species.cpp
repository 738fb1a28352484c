#include <fmt/format.h>

#include <cmath>

#include "core/constants.hpp"
#include "core/survey.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"
#include "io/tables/particle_file.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

void read_particle(const Section& section, Species& species) {
  // The charge in units of q_e and the mass, in the order of the key's choices.
  constexpr auto kParticles = std::to_array<std::pair<int, double>>(
      {{-1, kElectronMass}, {1, kElectronMass}, {1, kProtonMass}, {1, kDeuteronMass}, {2, kAlphaMass}});
  if (section.has("particle")) {
    const auto& [charge, mass] = kParticles.at(section["particle"].choice());
    species.charge = charge * kElementaryCharge;
    species.mass = mass;
    section.exclude("particle", {"charge", "mass"}, "'particle' sets both charge and mass");
  } else if (section.has("charge") || section.has("mass")) {
    species.charge = section["charge"].real();
    species.mass = section["mass"].real();
    if (section.is_sound() && species.mass > 0.5 && species.charge != 0 && std::abs(species.charge) < 1e-15) {
      section.warn("mass", fmt::format("a number is in kg. Did you mean \"{} amu\"?", species.mass));
    }
  } else {
    section.fail("particle", "missing key. Add particle = \"electron\" or the like, or 'charge' and 'mass'.");
  }
}

void survey(const Section& section, const Grid& grid, Species& species) {
  const SurveyResult result = survey_species(grid, species);
  species.survey = result.survey;
  for (const BadValue& fault : result.faults) section.fail(fault.key, fault_text(grid, fault));
  const Range& range = find_key("species.NAME.density")->range;
  if (!range.holds(species.survey.peak_density)) {
    section.fail("density", fmt::format("the formula reaches {:.3g} m^-3. It must be {}.",
                                        species.survey.peak_density, range.describe()));
  }
}

/// Sets the count from the weight, or the other way round. `key` is the one that is given.
void count_particles(const Section& section, const Grid& grid, const std::string& key, double value,
                     Species& species) {
  const double real = species.survey.real_particles;
  const auto cells = static_cast<double>(grid.cell_count());
  const double count = std::round(key == "per_cell" ? value * cells : real / value);
  if (real == 0 && key == "per_cell") {
    section.fail("density",
                 "it is 0 everywhere outside any objects, so 'per_cell' cannot set a weight. For an empty "
                 "species give 'weight'.");
  } else if (count > kMostSharedParticles) {
    section.fail(
        key,
        fmt::format("this makes {:.3g} macro-particles, and a species holds {:.3g} at most. {}.", count,
                    static_cast<double>(kMostSharedParticles), key == "weight" ? "Raise it" : "Lower it"));
  } else if (count == 0 && real > 0) {
    section.fail(key, fmt::format("this makes no macro-particle at all. For 100 to a cell, use {:.3g}.",
                                  key == "weight" ? real / cells / 100 : 100));
  } else {
    species.count = static_cast<i64>(count);
    species.weight = key == "weight" ? value : real / count;
    if (std::abs(count * species.weight - real) > 0.01 * real) {
      section.warn(
          key,
          fmt::format(
              "with {} macro-particles the density is off by {:.0f} %. Lower the weight, or give 'per_cell'.",
              species.count, 100 * std::abs(count * species.weight / real - 1)));
    }
  }
}

bool knows_particle(const Section& section) {
  return section.is_sound("particle") && section.is_sound("charge") && section.is_sound("mass");
}

void read_profiles(const Section& section, const Section& top, const Problem& problem, Species& species) {
  const Grid& grid = problem.grid;
  species.density = section["density"].formula().masked_by(problem.insides());
  if (species.mobile) {
    species.temperature = section["temperature"].vector_formula();
    species.drift = section["drift"].vector_formula();
  }
  species.loading = static_cast<Loading>(section["loading"].choice());
  const std::string key = section.either("per_cell", "weight");
  const double value = key.empty() ? 0 : section[key].real();
  // A formula that could not be read stands as 0, which hides no fault of the others.
  if (!top.is_sound("grid")) return;
  const bool known_particle = knows_particle(section);
  survey(section, grid, species);
  if (problem.numerics.relativistic && species.survey.fastest_drift >= kSpeedOfLight) {
    section.fail("drift", fmt::format("the speed reaches {:.6g} c. Give the velocity, not γv.",
                                      species.survey.fastest_drift / kSpeedOfLight));
  }
  if (!known_particle || !section.is_sound("density")) {
    species = {.name = species.name, .mass = 1};
  } else if (!key.empty() && section.is_sound(key)) {
    count_particles(section, grid, key, value, species);
  }
}

void read_file_of_particles(const Section& section, const Section& top, const Problem& problem,
                            Species& species) {
  section.exclude("file", {"density", "temperature", "drift", "per_cell", "loading"},
                  "the particles come from 'file'");
  species.weight = section["weight"].real();
  const NamedFile* file = section.file("file");
  if (file == nullptr || !top.is_sound("grid")) return;
  try {
    ParticleFile found = parse_particle_file(file->text, problem.grid, problem.numerics.relativistic);
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      if (found.has[axis]) continue;
      section.warn(
          "file",
          fmt::format("there is no column '{0}', so every particle starts at {0} = 0. Add it to say so.",
                      kAxisNames[axis]));
    }
    const Formula outside = Formula(1).masked_by(problem.insides());
    const auto buried = std::find_if(found.particles.begin(), found.particles.end(), [&](const Phase& phase) {
      return outside({phase[0], phase[1], phase[2], 0}) == 0;
    });
    if (buried != found.particles.end()) {
      section.fail("file",
                   fmt::format("the particle at {} is inside an object. Remove it.",
                               place_text(problem.grid, {(*buried)[0], (*buried)[1], (*buried)[2], 0})));
    }
    if (!knows_particle(section) || !section.is_sound("weight")) return;
    species.listed = std::move(found.particles);
  } catch (const ValueError& fault) {
    return section.fail("file", fmt::format("{}:{}", file->source.string(), fault.what()));
  }
  species.count = std::ssize(species.listed);
  species.survey = survey_listed(problem.grid, species);
  if (!species.mobile && species.survey.fastest_drift > 0) {
    section.fail("file", "its velocities have no effect, because 'mobile' is false. Remove their columns.");
  }
}

void read_motion(const Section& section, Species& species) {
  species.mobile = section["mobile"].boolean() || !section.is_sound("mobile");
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
    section.give_way("file", "density");
    if (section.has("file")) {
      read_file_of_particles(section, top, problem, species);
    } else if (section.has("density")) {
      read_profiles(section, top, problem, species);
    } else {
      section.forbid({"per_cell", "temperature", "drift", "loading"},
                     "a species without 'density' starts empty");
      species.weight = section["weight"].real();
    }
    problem.species.push_back(std::move(species));
  }
}

}  // namespace tonks
