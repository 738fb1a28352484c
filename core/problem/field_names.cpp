#include "core/problem/field_names.hpp"

namespace tonks {

std::vector<FieldEntry> field_entries(const Problem& problem, const FieldOutput& output) {
  std::vector<FieldEntry> entries{{"potential", "", FieldQuantity::potential},
                                  {"E", "", FieldQuantity::electric_field, 3},
                                  {"charge_density", "", FieldQuantity::charge_density}};
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const Species& species = problem.species[i];
    entries.push_back({species.name + "_density", species.key(), FieldQuantity::density, 1, i});
  }
  for (int i = 0; i < std::ssize(problem.fluids); ++i) {
    const Fluid& fluid = problem.fluids[i];
    entries.push_back({fluid.name + "_density", fluid.key(), FieldQuantity::fluid_density, 1, i});
  }
  if (problem.embedded_boundary) entries.push_back({"object", "", FieldQuantity::object});
  for (int i = 0; i < std::ssize(problem.gases); ++i) {
    const Gas& gas = problem.gases[i];
    if (gas.evolution)
      entries.push_back({gas.name + "_density", gas.key(), FieldQuantity::gas_density, 1, i});
  }
  for (int i = 0; i < std::ssize(problem.output.rate_channels); ++i) {
    const RateChannel& channel = problem.output.rate_channels[i];
    if (channel.is_in(output))
      entries.push_back({channel.name + "_rate", channel.owner, FieldQuantity::rate, 1, i});
  }
  for (const Moment moment : output.moments) {
    if (moment == Moment::ionization_rate) continue;
    const char* name = name_in(kMomentNames, moment);
    const int components = moment == Moment::temperature || moment == Moment::power_density ? 1 : 3;
    if (moment == Moment::current_density)
      entries.push_back({name, "", FieldQuantity::moment, 3, -1, moment});
    for (int i = 0; i < std::ssize(problem.species); ++i) {
      const Species& species = problem.species[i];
      entries.push_back(
          {species.name + "_" + name, species.key(), FieldQuantity::moment, components, i, moment});
    }
  }
  return entries;
}

}  // namespace tonks
