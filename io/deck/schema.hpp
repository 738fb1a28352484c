// Every deck key, declared once. The reader, its errors, `tonks keys`, the deck that a run stores and
// the manual's reference page all come from these declarations.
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
  profile,  ///< a real that may vary with x, y and z
  field,    ///< a real that may also vary with t
  yield,    ///< a real that may vary with the energy of an impact or a collision
  choice,
  text,
};

enum class Shape { one, per_axis, three, one_or_three, list, list_of_lists };

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool above_low = false;  ///< `low` itself is outside

  [[nodiscard]] bool holds(double value) const {
    return (above_low ? value > low : value >= low) && value <= high;
  }
  /// "above 0", "2 to 100", or "" for all numbers.
  [[nodiscard]] std::string describe() const;
};

struct Key {
  std::string_view path;  ///< NAME stands for a name of the user's
  Type type;
  Shape shape = Shape::one;
  std::string_view unit{};
  Range range{};
  std::string_view choices{};   ///< with spaces between them
  std::string_view fallback{};  ///< the default, as TOML
  std::string_view
      otherwise{};  ///< in words, a default that depends on other keys; both empty if it is required
  std::string_view help;
};

std::span<const Key> all_keys();

/// The declaration of a path such as "species.NAME.mass", or null if it is a table or unknown.
const Key* find_key(std::string_view pattern);

/// The keys and tables directly in a table, in the order of their declarations. "" is the top.
std::vector<std::string> members_of(std::string_view pattern);

std::string join_path(std::string_view table, std::string_view member);

}  // namespace tonks
