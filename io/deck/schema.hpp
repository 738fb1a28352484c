// The schema declares each deck key once. The reader, its error messages, `tonks keys`, the deck that a run
// stores and the reference page of the manual all use these declarations.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tonks {

enum class Type {
  boolean,
  integer,
  real,
  profile,      ///< a real number that may depend on x, y and z
  field,        ///< a real number that may depend on x, y, z and t
  yield,        ///< a real number that may depend on the energy of a collision
  impact,       ///< a real number that may depend on the energy and the angle of an impact
  phase_space,  ///< a real number that may depend on the position and the velocity
  choice,
  text,
};

enum class Shape { one, per_axis, three, one_or_three, list, list_of_lists };

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool above_low = false;  ///< if true, `low` itself is excluded

  [[nodiscard]] bool holds(double value) const {
    return (above_low ? value > low : value >= low) && value <= high;
  }
  /// For example "above 0" or "2 to 100". Empty if all numbers are allowed.
  [[nodiscard]] std::string describe() const;
};

struct Key {
  std::string_view path;  ///< NAME stands for a name that the user chooses
  Type type;
  Shape shape = Shape::one;
  std::string_view unit{};
  Range range{};
  std::string_view choices{};   ///< separated by spaces
  std::string_view fallback{};  ///< the default, as TOML
  /// Describes in words a default that depends on other keys. A key is required if both `fallback` and
  /// `otherwise` are empty.
  std::string_view otherwise{};
  std::string_view help;
};

std::span<const Key> all_keys();

/// The declaration of a path such as "species.NAME.mass", or null if it is a table or unknown.
const Key* find_key(std::string_view pattern);

/// The keys and tables directly inside a table, in the order of their declarations. "" is the top level.
std::vector<std::string> members_of(std::string_view pattern);

std::string join_path(std::string_view table, std::string_view member);

}  // namespace tonks
