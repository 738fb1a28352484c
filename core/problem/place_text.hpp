// Formats positions for messages.
#pragma once

#include <fmt/format.h>

#include <string>

#include "core/problem/estimates.hpp"

namespace tonks {

/// For example "x = 0.1 m, y = 0 m".
inline std::string place_text(const Grid& grid, const SpacetimePoint& where) {
  std::string text;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    text += fmt::format("{}{} = {:.4g} m", axis > 0 ? ", " : "", axis_name(grid, axis), where[axis]);
  }
  return text;
}

inline std::string fault_text(const Grid& grid, const BadValue& fault) {
  const bool negative = std::isfinite(fault.value);
  return fmt::format("the formula is {} at {}. {}", negative ? "negative" : "not a finite number",
                     place_text(grid, fault.where),
                     negative ? "Correct it, or cut it off with max(0, …)." : "Guard it with a ? b : c.");
}

inline std::string outside_text(const Grid& grid, int axis, double coordinate) {
  return fmt::format("{} = {:.6g} m is outside the box. Use {:.6g} to {:.6g} m.", axis_name(grid, axis),
                     coordinate, grid.coordinate(axis, 0), grid.coordinate(axis, 1));
}

}  // namespace tonks
