// A quantity is a formula with an optional unit at the end: "2 * pi / k", "6.7 cm".
#pragma once

#include <algorithm>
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
  std::string unit;                  ///< empty if there is none
  std::vector<std::string> names;    ///< the names of the constants and variables in the formula
  std::vector<std::string> columns;  ///< each TABLE.COLUMN, which is _0, _1 and so on in `formula`
};

/// Separates the formula from the unit. Throws a ValueError for syntax that muParser would silently misread.
QuantityText split_quantity(std::string_view written);

/// Parses a formula with muParser, and converts the bytecode into a Formula. Constant subexpressions are
/// evaluated. `meaning` maps a name to the formula that it stands for. `columns` has the meanings of
/// QuantityText::columns. Both `meaning` and this function may throw a ValueError.
Formula compile_formula(const QuantityText& text, const std::function<Formula(const std::string&)>& meaning,
                        const std::vector<const TableColumn*>& columns, double factor);

std::vector<std::string> function_names();
inline bool is_function(const std::string& name) { return std::ranges::count(function_names(), name) > 0; }

}  // namespace tonks
