// A quantity is a formula, and then perhaps a unit: "2 * pi / k", "6.7 cm".
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/formula.hpp"
#include "io/deck/units.hpp"

namespace tonks {

inline constexpr std::size_t kLongestFormula = 10000;

struct QuantityText {
  std::string formula;
  std::string unit;                ///< empty if there is none
  std::vector<std::string> names;  ///< of the constants and variables in the formula
};

/// Finds where the unit starts, and refuses what muParser would misread without a word. Throws a ValueError.
QuantityText split_quantity(std::string_view text);

/// Parses with muParser and turns its bytecode into a Formula, in which constant parts are worked out.
/// `meaning` gives the constant or the variable that a name stands for, or throws a ValueError, as this does.
Formula compile_formula(const QuantityText& text,
                        const std::function<Instruction(const std::string&)>& meaning, double factor);

std::vector<std::string> function_names();

}  // namespace tonks
