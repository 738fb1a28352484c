// What surfaces do with particles.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/deck/parts.hpp"

namespace tonks {
namespace {

/// The one temperature of three formulas, or 0.
double plain_temperature(const VectorFormula& formulas) {
  const auto same = [&](const Formula& one) { return one.is_constant() && one({}) == formulas[0]({}); };
  return std::all_of(formulas.begin(), formulas.end(), same) ? formulas[0]({}) : 0;
}

double default_temperature(const Problem& problem, int surface, int species) {
  for (const Source& source : problem.sources) {
    for (const Source::Product& product : source.products) {
      if (source.surface == surface && product.species == species)
        return plain_temperature(product.temperature);
    }
  }
  return plain_temperature(problem.species[species].temperature);
}

void read_contacts_of(const Section& top, int index, Problem& problem) {
  Surface& surface = problem.surfaces[index];
  const Section section = top.table(surface.is_object() ? "object" : "boundary").table(surface.name);
  const char* fallback = surface.material == Material::symmetry ? "'reflect'" : "'absorb'";
  const bool by_species = section.has_table("particles");
  const int for_all = by_species ? 0 : section.value_or("particles", fallback).choice();
  const double given = section.has("temperature") ? section["temperature"].real() : 0;
  std::vector<std::string> names;
  bool thermal = false;
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    Species& species = problem.species[i];
    names.push_back(species.name);
    const auto contact = static_cast<Contact>(
        by_species ? section.table("particles").value_or(species.name, fallback).choice() : for_all);
    surface.contacts.push_back(contact);
    surface.temperatures.push_back(given > 0 ? given : default_temperature(problem, index, i));
    if (contact != Contact::thermal || !species.mobile) continue;
    thermal = species.has_ids = true;
    if (surface.temperatures.back() == 0 && section.is_sound("temperature") && top.is_sound("species") &&
        top.is_sound("source")) {
      section.fail(
          "temperature",
          fmt::format("missing key. '{}' has no one temperature that a thermal surface could take. Add it.",
                      species.name));
    }
  }
  if (by_species && top.is_sound("species")) check_species_table(section, "particles", names);
  if (!thermal && section.is_sound("particles"))
    section.forbid({"temperature"}, "the surface is \"thermal\" for no species");
}

void read_yield(const Section& section, Emission& emission) {
  emission.temperature = section["temperature"].real();
  if (section.either("yield", "peak_yield") == "peak_yield") {
    const auto electronvolts = [&](const char* key) { return section[key].real() / kElementaryCharge; };
    emission.vaughan = {section["peak_yield"].real(), electronvolts("peak_energy"),
                        electronvolts("threshold")};
    if (section.is_sound() && emission.vaughan->peak_energy <= emission.vaughan->threshold) {
      section.fail("peak_energy", "it is not above the threshold. Raise it, or lower 'threshold'.");
    }
    return;
  }
  if (!section.has("yield")) return;
  section.exclude("yield", {"peak_energy", "threshold"}, "'yield' takes the place of Vaughan's curve");
  emission.yield = section["yield"].formula();
  for (int k = -60; k <= 120 && section.is_sound("yield"); ++k) {
    const double energy = std::pow(10, k / 20.0);
    const double yield = emission.yield({0, 0, 0, energy});
    if (!std::isfinite(yield) || yield < 0) {
      section.fail(
          "yield",
          fmt::format(
              "the formula is {:.3g} at {:.3g} eV. Cut it off with max(0, …), or guard it with a ? b : c.",
              yield, energy));
    }
  }
}

void read_emitting_surfaces(const Section& section, const Section& top, const Problem& problem,
                            Emission& emission) {
  const std::string& species = problem.species[emission.species].name;
  std::vector<std::string> absorbing;
  for (const Surface& surface : problem.surfaces) {
    if (surface.contacts[emission.species] == Contact::absorb && surface.material != Material::open)
      absorbing.push_back("'" + surface.name + "'");
  }
  const Entry names = section.value_or("surfaces", fmt::format("[{}]", fmt::join(absorbing, ", ")));
  for (const Entry& item : names.items()) {
    const int surface = read_surface_name(item, top, problem);
    if (surface < 0) continue;
    const auto has_it = [&](const Emission& one) {
      return one.species == emission.species &&
             std::count(one.surfaces.begin(), one.surfaces.end(), surface) > 0;
    };
    if (problem.surfaces[surface].contacts[emission.species] != Contact::absorb) {
      names.fail(fmt::format("'{}' does not absorb '{}', so nothing comes of it. Take it off the list.",
                             item.text(), species));
    } else if (has_it(emission) || std::any_of(problem.emissions.begin(), problem.emissions.end(), has_it)) {
      names.fail(fmt::format("'{}' on '{}' has an emission already. Keep one.", species, item.text()));
    }
    emission.surfaces.push_back(surface);
  }
  if (names.items().empty() && top.is_sound("boundary") && top.is_sound("object")) {
    names.fail(fmt::format("no surface here absorbs '{}'. Name or add one that does.", species));
  }
}

void read_emission(const Section& section, const Section& top, Problem& problem) {
  Emission emission{.name = section.name(),
                    .species = read_one_species(section["species"], top, problem),
                    .elastic = section["elastic"].real()};
  if (section.has("yield") || section.has("peak_yield") || section.has("emits") || emission.elastic == 0) {
    emission.emits = read_one_species(section["emits"], top, problem);
    read_yield(section, emission);
    if (emission.elastic == 1 && section.is_sound())
      section.fail("elastic", "with 1 no particle is absorbed, so the yield has no effect. Lower it.");
  } else {
    section.forbid({"temperature", "peak_energy", "threshold"}, "there is no yield");
  }
  if (emission.species < 0) return;
  read_emitting_surfaces(section, top, problem, emission);
  for (const auto& [key, index] : {std::pair{"species", emission.species}, {"emits", emission.emits}}) {
    if (index >= 0 && !problem.species[index].mobile)
      section.fail(key, "that species is not mobile. Name another.");
  }
  problem.species[emission.species].has_ids = true;
  if (emission.emits >= 0) problem.species[emission.emits].gains = true;
  problem.emissions.push_back(std::move(emission));
}

}  // namespace

void read_contacts(const Section& top, Problem& problem) {
  for (int i = 0; i < std::ssize(problem.surfaces); ++i) read_contacts_of(top, i, problem);
  for (const Section& section : top.tables_in("emission")) read_emission(section, top, problem);
}

}  // namespace tonks
