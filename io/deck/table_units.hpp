// Checks the units of the tables in a formula, as far as that needs no units of constants. Also refuses a
// constant that lies outside its table.
#pragma once

#include "io/deck/quantity.hpp"

namespace tonks {

/// The names of the coordinates of a PhaseSpacePoint.
using VariableNames = std::array<std::string_view, 7>;

/// Whether a column holds energies, which formulas get in joules.
bool holds_energy(const TableColumn& column);

/// `formula` is compiled from `text`, and uses `columns`. `unit` is that of its key. Throws a ValueError.
void check_table_units(const Formula& formula, const QuantityText& text,
                       const std::vector<const TableColumn*>& columns, std::string_view unit,
                       const VariableNames& variables);

}  // namespace tonks
