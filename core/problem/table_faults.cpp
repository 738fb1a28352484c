#include "core/problem/table_faults.hpp"

#include <fmt/format.h>

namespace tonks {
namespace {

std::string lookup_fault(const TableColumn& column, const std::vector<double>& arguments) {
  std::string place;
  std::string cause = "where the table has NaN";
  for (int k = 0; k < column.arguments; ++k) {
    const TableArray& axis = column.axis_arrays()[k];
    const double x = column.wrapped(arguments[k]);
    place += fmt::format("{}{} = {}", k > 0 ? ", " : "", axis.name, number_text(axis, x));
    if (!column.covers(k, x))
      cause = "but the table has only " + range_text(axis, axis.numbers.front(), axis.numbers.back());
  }
  return fmt::format(
      "{} is needed at {}, {}. Extend the table, or set table.{}.outside to \"hold\" or \"zero\".",
      column.name(), place, cause, column.table());
}

}  // namespace

std::string number_text(const TableArray& array, double number) {
  return fmt::format("{:.7g}{}{}", number / array.factor + 0, array.unit.empty() ? "" : " ", array.unit);
}

std::string range_text(const TableArray& array, double low, double high) {
  return fmt::format("{} = {:.7g} to {}", array.name, low / array.factor + 0, number_text(array, high));
}

std::string table_fault(const Formula& formula, const SpacetimePoint& where) {
  if (formula.tables().empty() || !std::isnan(formula(where))) return "";
  // Follow the NaN from the result back to the operation that has made it.
  for (int end = static_cast<int>(formula.program().size());;) {
    const Instruction& last = formula.program()[end - 1];
    const std::vector<int> ends = formula.operand_ends(end - 1);
    std::vector<double> values(ends.size());
    std::ranges::transform(ends, values.begin(), [&](int one) { return formula.operand(one)(where); });
    if (last.operation == Operation::select) values[values[0] != 0 ? 2 : 1] = 0;
    const auto undefined = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
    if (undefined == values.end())
      return last.table != nullptr ? lookup_fault(TableColumn::of(last.table), values) : "";
    end = ends[undefined - values.begin()];
  }
}

}  // namespace tonks
