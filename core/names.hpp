// The names of the columns and arrays that a run writes. Users' scripts depend on them.
#pragma once

#include <string>
#include <vector>

#include "core/problem.hpp"

namespace tonks {

/// A column or an array, and the deck key that it is named after, if any.
struct OutputName {
  std::string name;
  std::string owner;
};

std::vector<OutputName> history_columns(const Problem& problem);

enum class FieldQuantity {
  potential,
  electric_field,
  charge_density,
  density,
  moment,
  object,
  ionization_rate
};

struct FieldEntry : OutputName {
  FieldQuantity quantity;
  int components;
  int index;  ///< of its species or its Collisions; −1 if it belongs to none, or to all
  Moment moment{};
};

std::vector<FieldEntry> field_entries(const Problem& problem, const FieldOutput& output);

}  // namespace tonks
