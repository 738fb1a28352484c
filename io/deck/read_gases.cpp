#include <fmt/format.h>

#include "core/base/formula_algebra.hpp"
#include "io/deck/parts.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

void read_wall_loss(const Section& section, const Problem& problem, GasEvolution& evolution) {
  const bool by_surface = section.has_table("wall_loss");
  const double for_all = section.has("wall_loss") && !by_surface ? section["wall_loss"].real() : 1;
  std::vector<std::string> names;
  for (const Surface& surface : problem.surfaces) {
    const bool takes = surface.material != Material::symmetry;
    if (takes) names.push_back(surface.name);
    evolution.wall_loss.push_back(by_surface && takes ? section.table("wall_loss")[surface.name].real()
                                                      : for_all);
  }
  if (names.empty()) section.forbid({"wall_loss"}, "no wall and no object can take the atoms");
  if (evolution.diffusion == 0) section.forbid({"wall_loss"}, "'diffusion' is 0");
  for (const std::string& name : by_surface ? section.names_in("wall_loss") : std::vector<std::string>()) {
    if (std::ranges::count(names, name) == 0 && !names.empty())
      section.table("wall_loss")
          .fail(name, fmt::format("no such surface takes atoms. Choose {}.", alternatives(names)));
  }
}

GasEvolution read_evolution(const Section& section, const Section& top, const Problem& problem) {
  GasEvolution evolution{section["diffusion"].real()};
  if (top.is_valid("boundary") && top.is_valid("object")) read_wall_loss(section, problem, evolution);
  if (section.has("lifetime")) evolution.lifetime = section["lifetime"].real();
  if (section.has("acceleration")) evolution.acceleration = section["acceleration"].real();
  return evolution;
}

/// n = p/kT.
void divide_by_temperature(const Section& section, Gas& gas) {
  section.alias("density", "pressure");
  if (gas.temperature.is_zero())
    return section.fail("pressure", "at a temperature of 0 it tells no density. Give 'density'.");
  gas.density = gas.density / gas.temperature;
}

Gas read_gas(const Section& section, const Section& top, const Problem& problem) {
  Gas gas{section.name(), section["mass"].real(), section["temperature"].formula()};
  if (section.has("diffusion")) {
    gas.evolution = read_evolution(section, top, problem);
  } else {
    section.forbid({"wall_loss", "lifetime", "acceleration"}, "a gas without 'diffusion' does not evolve");
  }
  const bool starts_empty = gas.evolution && !section.has("density") && !section.has("pressure");
  const std::string key = starts_empty ? "" : section.either("density", "pressure");
  if (!key.empty()) gas.density = section[key].formula();
  if (!section.is_valid() || !top.is_valid("grid")) return gas;
  if (key == "pressure") divide_by_temperature(section, gas);
  if (const double electronvolts = gas.temperature({}) / kElementaryCharge; electronvolts > 2)
    section.warn("temperature",
                 fmt::format("no neutral gas is that hot. Did you mean \"{:.6g} K\"?", electronvolts));
  if (gas.mass > 0.5 && gas.mass < 1000)
    section.warn("mass", fmt::format("a number is in kg. Did you mean \"{} amu\"?", gas.mass));
  return gas;
}

}  // namespace

void read_gases(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("gas"))
    problem.gases.push_back(read_gas(section, top, problem));
}

}  // namespace tonks
