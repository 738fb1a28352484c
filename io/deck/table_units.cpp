#include "io/deck/table_units.hpp"

#include <fmt/format.h>

#include <span>

#include "core/problem/table_faults.hpp"

namespace tonks {
namespace {

std::string unit_words(const TableArray& array) {
  return array.unit.empty() ? "is a plain number" : "is in " + array.unit;
}

bool has_unit(const TableArray& array, std::string_view like) {
  return parse_unit(array.unit).dimension == parse_unit(like).dimension;
}

/// A variable must have the dimension of its axis, and must not have the name of another axis.
void check_variable(const TableColumn& column, const TableArray& axis, std::string_view variable) {
  const auto [unit, kind] = variable == "energy"        ? std::pair{"eV", "an energy"}
                            : variable == "angle"       ? std::pair{"rad", "an angle"}
                            : variable == "t"           ? std::pair{"s", "a time"}
                            : variable.starts_with('v') ? std::pair{"m/s", "a velocity"}
                                                        : std::pair{"m", "a length"};
  if (!has_unit(axis, unit)) {
    throw ValueError(
        fmt::format("the argument '{}' of {} {}, but it is given {}. Check the arguments, and the unit in "
                    "table.{}.columns.",
                    axis.name, column.name(), unit_words(axis), kind, column.table()));
  }
  if (axis.name == variable || std::ranges::count(column.axis_arrays(), variable, &TableArray::name) == 0)
    return;
  throw ValueError(
      fmt::format("{0} is given {1} as its argument '{2}'. Put the arguments in the order of table.{3}.of. "
                  "To exchange them on purpose, write 1 * {1}.",
                  column.name(), variable, axis.name, column.table()));
}

void check_arguments(const Formula& formula, int instruction, const VariableNames& variables, bool converts) {
  const TableColumn& column = TableColumn::of(formula.program()[instruction].table);
  const std::vector<int> ends = formula.operand_ends(instruction);
  for (int k = 0; k < column.arguments; ++k) {
    const TableArray& axis = column.axis_arrays()[k];
    const FormulaView given = formula.operand(ends[k]);
    if (given.length == 1 && given.program->operation == Operation::variable)
      check_variable(column, axis, variables[given.program->variable]);
    for (const Instruction& one : std::span(given.program, given.length)) {
      if (converts || one.table == nullptr || !holds_energy(TableColumn::of(one.table)) ||
          !has_unit(axis, "eV"))
        continue;
      throw ValueError(fmt::format("{} is in joules, but {} takes eV. Divide it by q_e.",
                                   TableColumn::of(one.table).name(), column.name()));
    }
  }
}

/// A unit at the end of a formula must not scale a column again, unless the formula may cancel the column's
/// unit.
void check_written_unit(const QuantityText& text, const std::vector<const TableColumn*>& columns,
                        bool converts) {
  const Unit written = parse_unit(text.unit);
  bool divides = false;  // by more than a number
  for (std::size_t at = text.formula.find("/ "); at != std::string::npos;
       at = text.formula.find("/ ", at + 1))
    divides = divides || text.formula.find_first_of("0123456789.", at) != at + 2;
  for (const TableColumn* column : columns) {
    const TableArray& values = column->value_array();
    const bool is_ratio = divides && columns.size() > 1;
    if (parse_unit(values.unit).is_energy()) {
      const bool in_kelvin = !holds_energy(*column) && has_unit(values, text.unit) && written.factor == 1;
      if (!written.is_energy() || in_kelvin || converts || is_ratio) continue;
      if (!holds_energy(*column))
        throw ValueError(fmt::format("{} is in kelvin. Write K as the unit of the formula.", column->name()));
    } else if (written.factor == 1 || !has_unit(values, text.unit) || divides) {
      continue;
    }
    throw ValueError(fmt::format(
        "{} is converted to SI already, and '{}' would scale it again. Write the formula without a unit.",
        column->name(), text.unit));
  }
}

}  // namespace

bool holds_energy(const TableColumn& column) { return has_unit(column.value_array(), "J"); }

void check_table_units(const Formula& formula, const QuantityText& text,
                       const std::vector<const TableColumn*>& columns, std::string_view unit,
                       const VariableNames& variables) {
  if (columns.empty()) return;
  const bool converts = std::ranges::count(text.names, "q_e") + std::ranges::count(text.names, "k_B") > 0;
  for (int i = 0; i < std::ssize(formula.program()); ++i) {
    if (formula.program()[i].table != nullptr) check_arguments(formula, i, variables, converts);
  }
  check_written_unit(text, columns, converts);
  if (const std::string fault = formula.is_constant() ? table_fault(formula, {}) : ""; !fault.empty())
    throw ValueError(fault);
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
