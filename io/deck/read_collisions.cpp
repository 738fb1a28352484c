#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/cross_sections.hpp"
#include "core/survey.hpp"
#include "io/deck/cross_section_set.hpp"
#include "io/deck/places.hpp"

namespace tonks {
namespace {

Gas read_gas(const Section& section, const Section& top, const Problem& problem) {
  Gas gas{section.name(), section["mass"].real(), section["temperature"].real()};
  const std::string key = section.either("density", "pressure");
  if (key.empty()) return gas;
  gas.density = section[key].formula();
  if (!section.is_sound() || !top.is_sound("grid")) return gas;
  if (key == "pressure") {
    if (gas.temperature == 0) section.fail(key, "at a temperature of 0 it tells no density. Give 'density'.");
    std::vector<Instruction> program = gas.density.program();
    program.insert(program.end(), {{Operation::constant, 0, gas.temperature}, {Operation::divide}});
    if (gas.temperature > 0) gas.density = Formula(program);
  }
  const SurveyResult result = survey_species(problem.grid, {.mass = 1, .density = gas.density});
  for (const BadValue& fault : result.faults) section.fail(key, fault_text(problem.grid, fault));
  gas.peak_density = std::max(result.survey.peak_density, survey_field(problem, {{gas.density}}).peak);
  if (gas.temperature > 2 * kElementaryCharge)
    section.warn("temperature", fmt::format("no neutral gas is that hot. Did you mean \"{:.6g} K\"?",
                                            gas.temperature / kElementaryCharge));
  if (gas.mass > 0.5 && gas.mass < 1000)
    section.warn("mass", fmt::format("a number is in kg. Did you mean \"{} amu\"?", gas.mass));
  return gas;
}

void read_frame(const Section& section, const Problem& problem, Collisions& collisions) {
  const double mass = collisions.energy_mass = problem.species[collisions.species].mass;
  if (collisions.of_electrons)
    return section.forbid({"frame", "projectile"}, "the species is one of electrons");
  const std::vector<Section> tables = section.tables_in("process");
  const bool own =
      std::any_of(tables.begin(), tables.end(), [](const Section& table) { return !table.has("reaction"); });
  const bool central = (own ? section["frame"] : section.value_or("frame", "'center_of_mass'")).choice() == 0;
  if (!central && is_builtin(section))
    section.fail("frame", "the built-in set is for the centre of mass. Use \"center_of_mass\".");
  if (central) collisions.energy_mass = mass / (1 + mass / problem.gases[collisions.gas].mass);
  collisions.notes.emplace_back(central ? "energies are those in the centre-of-mass frame"
                                        : "energies are those of the ion on an atom at rest");
}

void note_in_species(const Section& section, const Collisions& collisions, Problem& problem) {
  Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  species.has_ids = true;
  for (const Process& process : collisions.processes) {
    const bool exchange = process.reaction == Reaction::charge_exchange;
    species.gains = species.gains || process.reaction == Reaction::ionization;
    species.loses =
        species.loses || process.reaction == Reaction::attachment || (exchange && process.product >= 0);
    if (exchange && process.product < 0 && std::abs(species.mass / gas.mass - 1) > 0.1)
      section.warn("", fmt::format("'{}' leaves an ion of '{}', which counts as one of '{}' with another "
                                   "mass. Name its own species as 'ions'.",
                                   process.label, gas.name, species.name));
    if (process.product < 0) continue;
    Species& product = problem.species[process.product];
    product.gains = true;
    for (double& speed : product.survey.thermal_speed)
      speed = std::max(speed, std::sqrt(gas.temperature / gas.mass));
  }
}

void read_set(const Section& section, const Section& top, Problem& problem) {
  Collisions collisions{section.name(), read_one_species(section["species"], top, problem),
                        read_gas_name(section["gas"], top, problem)};
  if (collisions.species < 0 || collisions.gas < 0) return;
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  if (!top.is_sound("species." + species.name) || !top.is_sound("gas." + gas.name) || !top.is_sound("grid"))
    return;
  if (!species.mobile) return section.fail("species", "that species is not mobile. Name another.");
  for (const Collisions& other : problem.collisions) {
    if (other.species == collisions.species && other.gas == collisions.gas)
      return section.fail(
          "gas", fmt::format("[collisions.{}] is for '{}' in '{}' too. Put all their processes under one.",
                             other.name, species.name, gas.name));
  }
  collisions.of_electrons = is_electron_like(species);
  if (!section.has("cross_sections") && section.has("process"))
    section.forbid({"target", "projectile", "database"}, "there is no 'cross_sections'");
  read_frame(section, problem, collisions);
  read_processes(section, top, problem, collisions);
  if (!section.is_sound()) return;
  collisions.peak_frequency = gas.peak_density * CrossSectionTable(collisions.processes).peak() *
                              std::sqrt(2 * kElementaryCharge / collisions.energy_mass);
  note_in_species(section, collisions, problem);
  problem.collisions.push_back(std::move(collisions));
}

void review_species(const Section& top, const Problem& problem, int index) {
  const Species& species = problem.species[index];
  const double peak = problem.peak_collisions_per_move(index);
  if (std::ssize(problem.products_of(index)) > kMostProducts)
    top.fail("species." + species.name,
             fmt::format("its collisions may feed {} other species at most. Join some.", kMostProducts - 1));
  if (problem.numerics.collision_rule != CollisionRule::null_collision ||
      -std::expm1(-peak) <= kHighCollisionProbability)
    return;
  top.table("time").warn(
      "step",
      fmt::format("the collision probability of '{}' is {:.3g} per {}, so they collide {:.0f} % too seldom. "
                  "Use {:.2g} s or less{}, or, if few of "
                  "them are as fast as their tables reach, numerics.collision_rule = \"per_particle\".",
                  species.name, -std::expm1(-peak), species.subcycle > 1 ? "move" : "step",
                  100 * (1 + std::expm1(-peak) / peak), 0.09 * problem.time_step / peak,
                  species.subcycle > 1 ? ", a smaller 'subcycle'" : ""));
}

}  // namespace

void read_collisions(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("gas"))
    problem.gases.push_back(read_gas(section, top, problem));
  for (const Section& section : top.tables_in("collisions")) read_set(section, top, problem);
  const Section numerics = top.table("numerics");
  if (top.names_in("collisions").empty()) {
    numerics.forbid({"collision_rule"}, "there are no collisions");
  } else {
    problem.numerics.collision_rule = static_cast<CollisionRule>(numerics["collision_rule"].choice());
  }
  if (!top.is_sound("collisions") || !top.is_sound("species") || !top.is_sound("gas") ||
      !top.is_sound("grid"))
    return;
  for (int gas = 0; gas < std::ssize(problem.gases); ++gas) {
    if (std::none_of(problem.collisions.begin(), problem.collisions.end(),
                     [=](const Collisions& one) { return one.gas == gas; }))
      top.fail(
          "gas." + problem.gases[gas].name,
          "this has no effect, because nothing collides with it. Add a [collisions.NAME], or remove it.");
  }
  for (int index = 0; top.is_sound("time") && index < std::ssize(problem.species); ++index)
    review_species(top, problem, index);
}

}  // namespace tonks
