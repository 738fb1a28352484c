#include "core/names.hpp"

#include <cstdlib>

namespace tonks {

std::vector<OutputName> history_columns(const Problem& problem) {
  std::vector<OutputName> columns;
  const auto add = [&](const std::string& stem, const std::string& owner,
                       std::initializer_list<const char*> ends) {
    for (const char* end : ends) columns.push_back({stem + end, owner});
  };
  add("", "", {"step", "time", "field_energy", "kinetic_energy", "total_energy"});
  for (const Species& species : problem.species) {
    add(species.name, "species." + species.name,
        {"_count", "_kinetic_energy", "_momentum_x", "_momentum_y", "_momentum_z"});
  }
  for (const Index3& mode : problem.output.history.modes) {
    std::string stem = "phi";
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      stem += (mode[axis] < 0 ? "_m" : "_") + std::to_string(std::abs(mode[axis]));
    }
    add(stem, "output.history.modes", {"_re", "_im"});
  }
  for (const Probe& probe : problem.output.history.probes) {
    add(probe.name, "output.history.probes." + probe.name, {"_potential", "_E_x", "_E_y", "_E_z"});
  }
  for (const Species& species : problem.species) {
    if (species.gains) add(species.name, "species." + species.name, {"_created"});
    for (const Surface& surface : problem.surfaces) {
      if (problem.emits(static_cast<int>(&surface - problem.surfaces.data()),
                        static_cast<int>(&species - problem.species.data()))) {
        columns.push_back({species.name + "_emitted_" + surface.name, surface.key()});
      }
      if (!surface.takes()) continue;
      for (const char* what : {"_absorbed_", "_absorbed_charge_", "_absorbed_energy_"}) {
        columns.push_back({species.name + what + surface.name, surface.key()});
      }
    }
  }
  for (const Surface& surface : problem.surfaces) {
    if (surface.is_conductor()) add(surface.name, surface.key(), {"_potential", "_current", "_charge"});
  }
  for (const Collisions& collisions : problem.collisions) {
    for (std::size_t kind = 0; kind < kReactionNames.size(); ++kind) {
      if (is_of_electrons(static_cast<Reaction>(kind)) == collisions.of_electrons)
        add(collisions.name + "_", "collisions." + collisions.name, {kReactionNames[kind]});
    }
  }
  return columns;
}

std::vector<FieldEntry> field_entries(const Problem& problem, const FieldOutput& output) {
  std::vector<FieldEntry> entries{{{"potential", ""}, FieldQuantity::potential, 1, -1},
                                  {{"E", ""}, FieldQuantity::electric_field, 3, -1},
                                  {{"charge_density", ""}, FieldQuantity::charge_density, 1, -1}};
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const std::string& name = problem.species[i].name;
    entries.push_back({{name + "_density", "species." + name}, FieldQuantity::density, 1, i});
  }
  if (problem.geometry) entries.push_back({{"object", ""}, FieldQuantity::object, 1, -1});
  for (int i = 0; output.has(Moment::ionization_rate) && i < std::ssize(problem.collisions); ++i) {
    const std::string& name = problem.collisions[i].name;
    if (problem.collisions[i].has(Reaction::ionization))
      entries.push_back(
          {{name + "_ionization_rate", "collisions." + name}, FieldQuantity::ionization_rate, 1, i});
  }
  constexpr std::array<const char*, 5> kMoments{"velocity", "temperature", "directional_temperature",
                                                "current_density", "power_density"};
  for (const Moment moment : output.moments) {
    if (moment == Moment::ionization_rate) continue;
    const char* name = kMoments.at(static_cast<int>(moment));
    const int components = moment == Moment::temperature || moment == Moment::power_density ? 1 : 3;
    if (moment == Moment::current_density)
      entries.push_back({{name, ""}, FieldQuantity::moment, 3, -1, moment});
    for (int i = 0; i < std::ssize(problem.species); ++i) {
      const std::string& species = problem.species[i].name;
      entries.push_back(
          {{species + "_" + name, "species." + species}, FieldQuantity::moment, components, i, moment});
    }
  }
  return entries;
}

}  // namespace tonks
