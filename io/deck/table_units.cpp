#include "io/deck/table_units.hpp"

#include <fmt/format.h>

#include "core/problem/table_faults.hpp"

namespace tonks {
namespace {

std::string unit_words(const TableArray& array) {
  return array.unit.empty() ? "is a plain number" : "is in " + array.unit;
}

/// An argument that is a variable must have the dimension of its axis.
void check_arguments(const Formula& formula, int instruction, bool of_energy) {
  const TableColumn& column = TableColumn::of(formula.program()[instruction].table);
  const std::vector<int> ends = formula.operand_ends(instruction);
  for (int k = 0; k < column.arguments; ++k) {
    const Instruction& given = formula.program()[ends[k] - 1];
    if (given.operation != Operation::variable) continue;
    const TableArray& axis = column.axis_arrays()[k];
    const auto [unit, kind] = of_energy                 ? std::pair{"eV", "an energy"}
                              : given.variable == kTime ? std::pair{"s", "a time"}
                                                        : std::pair{"m", "a length"};
    if (parse_unit(axis.unit).dimension == parse_unit(unit).dimension) continue;
    throw ValueError(
        fmt::format("the argument '{}' of {} {}, but it is given {}. Check the arguments, and the unit in "
                    "table.{}.columns.",
                    axis.name, column.name(), unit_words(axis), kind, column.table()));
  }
}

}  // namespace

bool holds_energy(const TableColumn& column) {
  return parse_unit(column.value_array().unit).dimension == parse_unit("J").dimension;
}

void check_table_units(const Formula& formula, const QuantityText& text,
                       const std::vector<const TableColumn*>& columns, std::string_view unit,
                       bool of_energy) {
  for (int i = 0; i < std::ssize(formula.program()); ++i) {
    if (formula.program()[i].table != nullptr) check_arguments(formula, i, of_energy);
  }
  if (const std::string fault = formula.is_constant() ? table_fault(formula, {}) : ""; !fault.empty())
    throw ValueError(fault);
  const Unit written = parse_unit(text.unit);
  for (const TableColumn* column : columns) {
    const bool same =
        holds_energy(*column)
            ? written.is_energy()
            : written.factor != 1 && written.dimension == parse_unit(column->value_array().unit).dimension;
    if (!same || text.formula.find('/') != std::string::npos) continue;
    throw ValueError(fmt::format(
        "{} is converted to SI already, and '{}' would scale it again. Write the formula without a unit.",
        column->name(), text.unit));
  }
  const TableView* only = formula.program().back().table;
  if (only == nullptr || !text.unit.empty()) return;
  const TableColumn& column = TableColumn::of(only);
  const Unit own = parse_unit(column.value_array().unit);
  const Unit wanted = parse_unit(unit);
  // On a grid with fewer than three axes, a current is per m or per m².
  if (own.dimension == wanted.dimension || (own.is_energy() && wanted.is_energy()) ||
      (unit == "A" && own.dimension[3] == 1))
    return;
  throw ValueError(fmt::format(
      "{} {}, but this value {}. Check the column, and its unit in table.{}.columns.", column.name(),
      unit_words(column.value_array()), unit_words({"", {}, std::string(unit)}), column.table()));
}

}  // namespace tonks
