#include <fmt/format.h>

#include <algorithm>

#include "core/source_map.hpp"
#include "core/survey.hpp"
#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"

namespace tonks {
namespace {

void read_products(const Section& section, const Section& top, Problem& problem, Source& source) {
  std::vector<std::string> names;
  const Entry list = section["species"];
  const auto for_all = [&](const char* key) {
    return section.has_table(key) ? VectorFormula{} : section[key].vector_formula();
  };
  const Source::Product common{0, for_all("temperature"), for_all("drift")};
  for (const int index : read_species_list(list, top, problem)) {
    Species& species = problem.species[index];
    Source::Product& product = source.products.emplace_back(common);
    product.species = index;
    if (section.has_table("temperature"))
      product.temperature = section.table("temperature")[species.name].vector_formula();
    if (section.has_table("drift")) product.drift = section.table("drift")[species.name].vector_formula();
    names.push_back(species.name);
    species.gains = true;

    const Species& first = problem.species[source.products.front().species];
    if (!top.is_sound("species") || !top.is_sound("grid")) continue;
    if (!species.mobile) {
      list.fail(fmt::format("'{}' is not mobile. Name another species.", species.name));
    } else if (std::abs(species.weight - first.weight) > 1e-9 * first.weight) {
      list.fail(fmt::format(
          "'{}' has the weight {:.6g}, and '{}' {:.6g}. Give them one 'weight', or a source each.",
          first.name, first.weight, species.name, species.weight));
    } else if (source.surface >= 0 && species.subcycle != first.subcycle) {
      list.fail(fmt::format("'{}' and '{}' move at different steps. Give them a source each.", first.name,
                            species.name));
    }
  }
  for (const char* key : {"temperature", "drift"}) {
    if (section.has_table(key) && list.is_sound()) check_species_table(section, key, names);
  }
}

/// Adds a product's speeds at t = 0 to those that its species is known to have.
void survey_product(const Section& section, const Source& source, const Source::Product& product,
                    Problem& problem) {
  Species& species = problem.species[product.species];
  Species born{.charge = 0,
               .mass = species.mass,
               .density = Formula(1).masked_by(problem.insides()),
               .temperature = product.temperature,
               .drift = product.drift};
  if (const int side = source.surface >= 0 ? problem.surfaces[source.surface].side : -1; side >= 0) {
    for (VectorFormula* formulas : {&born.temperature, &born.drift}) {
      for (Formula& formula : *formulas)
        formula = formula.with(side / 2, problem.grid.coordinate(side / 2, side % 2));
    }
    const double inward = born.drift[side / 2]({}) * (side % 2 == 0 ? 1 : -1);
    if (born.drift[side / 2].is_constant() && born.temperature[side / 2].is_constant() &&
        inward < -5 * std::sqrt(born.temperature[side / 2]({}) / born.mass)) {
      section.fail(
          "drift",
          fmt::format("it points out of the box at {}, so next to no particle can enter. Turn it round.",
                      kSideNames[side]));
    }
  }
  const SurveyResult result = survey_species(problem.grid, born);
  for (const BadValue& fault : result.faults) section.fail(fault.key, fault_text(problem.grid, fault));
  if (problem.numerics.relativistic && result.survey.fastest_drift >= kSpeedOfLight)
    section.fail("drift", "it is not below c. Give the velocity, not γv.");
  Survey& survey = species.survey;
  survey.fastest_drift = std::max(survey.fastest_drift, result.survey.fastest_drift);
  for (int axis = 0; axis < 3; ++axis) {
    survey.drift[axis] = std::max(survey.drift[axis], result.survey.drift[axis]);
    survey.thermal_speed[axis] = std::max(survey.thermal_speed[axis], result.survey.thermal_speed[axis]);
  }
}

void survey_rate(const Section& section, const std::string& key, const Problem& problem, Source& source) {
  SourceMap map(problem, source);
  const int samples = !source.rate.uses(kTime)
                          ? 1
                          : static_cast<int>(std::clamp<i64>((1 << 20) / map.lattice().count(), 4, 1024));
  for (int sample = 0; sample < samples; ++sample) {
    // In the middle of steps, as in the run, and in no rhythm.
    const auto step =
        static_cast<i64>(std::fmod(sample * 0.6180339887498949, 1) * static_cast<double>(problem.steps));
    const double time = problem.time_at(step) + problem.time_step / 2;
    try {
      map.set_time(time);
    } catch (const std::runtime_error& fault) {
      return section.fail(
          key, fmt::format("the formula {}{}. Cut it off with max(0, …), or guard it with a ? b : c.",
                           fault.what(), samples > 1 ? fmt::format(" at t = {:.4g} s", time) : " somewhere"));
    }
    source.mean_rate += map.rate() / samples;
  }
  const double each_step = source.mean_rate * problem.time_step;
  if (each_step > kMostSharedParticles) {
    section.fail(key, fmt::format("this makes {:.3g} macro-particles in a step, more than a species holds. "
                                  "Raise the species' weight.",
                                  each_step));
  } else if (samples == 1 && each_step == 0 && problem.geometry && !source.rate.is_zero()) {
    section.fail(key,
                 "it is 0 wherever the objects leave room. Move the source, or the object that covers it.");
  } else if (samples == 1 && problem.steps > 100 && each_step * static_cast<double>(problem.steps) < 0.5) {
    section.warn(key, "this makes no macro-particle in the whole run. Lower the species' weight.");
  }
}

void check_neutral(const Section& section, const Problem& problem, const Source& source) {
  double net = 0;
  for (const Source::Product& product : source.products) net += problem.species[product.species].charge;
  if (problem.surfaces.empty() && problem.fields.self_consistent &&
      std::abs(net) > 1e-6 * std::abs(problem.species[source.products.front().species].charge)) {
    section.fail("species",
                 "this would charge a periodic box, for which no field exists. List species whose charges "
                 "cancel, or add walls.");
  }
}

}  // namespace

void read_sources(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("source")) {
    Source source{.name = section.name()};
    const bool from_surface = section.has("wall") || !section.has("rate");
    const char* key = from_surface ? "flux" : "rate";
    if (from_surface) {
      source.surface = read_surface_name(section["wall"], top, problem);
      section.exclude("wall", {"rate"}, "a source on a surface has a 'flux'");
    } else {
      section.exclude("rate", {"flux"}, "a source without 'wall' fills the volume at its 'rate'");
    }
    source.rate = section[key].formula();
    read_products(section, top, problem, source);
    const auto sound = [&](const char* table) { return top.is_sound(table); };
    constexpr std::array kNeeded{"grid", "time", "species", "boundary", "object"};
    if (!section.is_sound() || source.products.empty() || !std::all_of(kNeeded.begin(), kNeeded.end(), sound))
      continue;
    for (const Source::Product& product : source.products) survey_product(section, source, product, problem);
    survey_rate(section, key, problem, source);
    check_neutral(section, problem, source);
    problem.sources.push_back(std::move(source));
  }
}

}  // namespace tonks
