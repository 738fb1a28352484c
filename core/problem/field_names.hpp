// The arrays of the field files and of the maps. Users' scripts depend on the names.
#pragma once

#include <string>
#include <vector>

#include "core/problem/problem.hpp"

namespace tonks {

enum class FieldQuantity {
  potential,
  electric_field,
  charge_density,
  density,
  moment,
  object,
  rate,
  gas_density,
  fluid_density
};

struct FieldEntry {
  std::string name;
  std::string owner;  ///< the deck key that the array is named after, if any
  FieldQuantity quantity;
  int components = 1;
  int index = -1;  ///< of its species, fluid, gas or RateChannel; −1 if the array belongs to none or to all
  Moment moment{};
};

std::vector<FieldEntry> field_entries(const Problem& problem, const FieldOutput& output);

}  // namespace tonks
