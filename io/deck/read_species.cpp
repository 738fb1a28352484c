#include <fmt/format.h>

#include <cmath>

#include "core/constants.hpp"
#include "core/survey.hpp"
#include "io/deck/parts.hpp"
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
  } else {
    section.fail("particle", "missing key. Add particle = \"electron\" or the like, or 'charge' and 'mass'.");
  }
}

void survey(const Section& section, const Grid& grid, Species& species) {
  const SurveyResult result = survey_species(grid, species);
  species.survey = result.survey;
  for (const BadValue& fault : result.faults) {
    std::vector<std::string> place;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      place.push_back(fmt::format("{} = {:.4g} m", kAxisNames[axis], fault.where[axis]));
    }
    const bool negative = std::isfinite(fault.value);
    section.fail(fault.key, fmt::format("the formula is {} at {}. {}",
                                        negative ? "negative" : "not a finite number", fmt::join(place, ", "),
                                        negative ? "Correct it, or cut it off with max(0, …)."
                                                 : "Guard it with a ? b : c."));
  }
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
  const auto cells = static_cast<double>(grid.nodes().count());
  const double count = std::round(key == "per_cell" ? value * cells : real / value);
  if (real == 0 && key == "per_cell") {
    section.fail(
        "density",
        "it is 0 everywhere, so 'per_cell' cannot set a weight. For an empty species give 'weight'.");
  } else if (count > kMostParticles) {
    section.fail(
        key, fmt::format("this makes {:.3g} macro-particles, and a species holds {:.3g} at most. {}.", count,
                         static_cast<double>(kMostParticles), key == "weight" ? "Raise it" : "Lower it"));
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

void read_profiles(const Section& section, const Section& top, const Grid& grid, Species& species) {
  species.density = section["density"].formula();
  species.temperature = section["temperature"].vector_formula();
  species.drift = section["drift"].vector_formula();
  species.loading = static_cast<Loading>(section["loading"].choice());
  const std::string key = section.either("per_cell", "weight");
  const double value = key.empty() ? 0 : section[key].real();
  // A formula that could not be read stands as 0, which hides no fault of the others.
  if (!top.is_sound("grid")) return;
  const bool known_particle =
      section.is_sound("particle") && section.is_sound("charge") && section.is_sound("mass");
  survey(section, grid, species);
  if (!known_particle || !section.is_sound("density")) {
    species = {.name = species.name, .mass = 1};
  } else if (!key.empty() && section.is_sound(key)) {
    count_particles(section, grid, key, value, species);
  }
}

}  // namespace

void read_species(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("species")) {
    Species species{.name = section.name(), .mass = 1};
    read_particle(section, species);
    if (section.has("density")) {
      read_profiles(section, top, problem.grid, species);
    } else {
      section.forbid({"per_cell", "temperature", "drift", "loading"},
                     "a species without 'density' starts empty");
      species.weight = section["weight"].real();
    }
    problem.species.push_back(std::move(species));
  }
}

}  // namespace tonks
