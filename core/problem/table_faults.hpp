// Explains why a formula that uses a table has no value.
#pragma once

#include <string>

#include "core/base/formula.hpp"

namespace tonks {

/// A number of an array in the unit of the user's file, such as "12 mm".
std::string number_text(const TableArray& array, double number);

/// "r = 0 to 50 mm".
std::string range_text(const TableArray& array, double low, double high);

/// If a table makes the formula NaN at a point, returns sentences that name the place and the remedy.
/// Otherwise returns "".
std::string table_fault(const Formula& formula, const SpacetimePoint& where);

}  // namespace tonks
