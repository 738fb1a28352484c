// Reads a cross section that a table of the deck gives itself: that of a process, or of a reaction.
#pragma once

#include "io/deck/parts.hpp"

namespace tonks {

/// The one of `keys` that the table has. Reports an error and returns "" if it has none, or several.
std::string cross_section_key(const Section& own, const std::vector<std::string>& keys);

/// These read the keys `table` and `formula`. The energies are in eV.
Curve read_table_curve(const Section& own, double threshold);
Curve read_formula_curve(const Section& own, double threshold, double highest);

}  // namespace tonks
