#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/archive.hpp"
#include "io/deck/deck.hpp"

namespace tonks {

/// What a program has changed in a run.
struct Steering {
  struct Change {
    i64 step;       ///< of the last change
    double before;  ///< the value with which the field of that step was solved
    double value;

    [[nodiscard]] double in_field_of(i64 later) const { return later == step ? before : value; }
  };

  std::map<std::string, Change> constants;
  i64 has_additions = 0;  ///< 1 after particles were added

  [[nodiscard]] bool is_empty() const { return constants.empty() && has_additions == 0; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// Gives the parameters of a deck the values with which the field of a step is solved. The device is not
  /// told.
  void set_for_field(const Deck& deck, i64 step) const;
  /// A checkpoint of a run that was not steered has none of these arrays.
  void serialize(Archive& archive);
};

/// Throws a UsageError unless a change of this parameter acts wherever the deck uses it after t = 0.
void require_steerable(const Deck& deck, const std::string& name);

}  // namespace tonks
