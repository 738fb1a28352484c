#include "io/deck/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/problem/table_faults.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr auto kOutsideNames = std::to_array<Named<Outside>>(
    {{Outside::error, "error"}, {Outside::hold, "hold"}, {Outside::zero, "zero"}});

Unit unit_of_label(const ColumnLabel& label, const std::string& table) {
  const std::string advice =
      fmt::format("Give it in table.{}.columns, as in \"{} UNIT\", or as \"{}\" for a plain number.", table,
                  label.name, label.name);
  if (!label.unit)
    throw ValueError(fmt::format("the file does not state the unit of '{}'. {}", label.name, advice));
  try {
    return parse_unit(*label.unit);
  } catch (const ValueError&) {
    throw ValueError(
        fmt::format("Tonks does not know '{}', the unit of '{}'. {}", *label.unit, label.name, advice));
  }
}

/// Formulas are in SI units, but their variable `energy` is in eV.
double argument_unit(const Unit& unit) {
  return unit.dimension == parse_unit("J").dimension ? kElementaryCharge : 1;
}

TableArray converted(LabelledArray array, const std::string& table, bool is_argument) {
  const Unit unit = unit_of_label(array.label, table);
  const double factor = unit.factor / (is_argument ? argument_unit(unit) : 1);
  for (double& number : array.numbers) number *= factor;
  return {array.label.name, std::move(array.numbers), array.label.unit.value_or(""), factor};
}

std::string describe_range(const LabelledArray& array) {
  double low = NAN;
  double high = NAN;
  i64 missing = 0;
  for (const double value : array.numbers) {
    low = value >= low || std::isnan(value) ? low : value;
    high = value <= high || std::isnan(value) ? high : value;
    missing += std::isnan(value) ? 1 : 0;
  }
  return range_text({array.label.name, {}, array.label.unit.value_or("in no stated unit")}, low, high) +
         (missing > 0 ? fmt::format("; NaN at {} points", count_text(missing)) : "");
}

std::vector<std::string> describe_table(const GriddedTable& table) {
  std::vector<std::string> ranges;
  std::vector<std::size_t> counts;
  for (const LabelledArray& axis : table.columns.front().axes) {
    ranges.push_back(describe_range(axis));
    counts.push_back(axis.numbers.size());
  }
  std::vector<std::string> lines{
      fmt::format("a table of {} points; {}", fmt::join(counts, " × "), fmt::join(ranges, ", "))};
  if (!table.method.empty()) lines.push_back("resampled from " + table.method);
  for (const GriddedColumn& column : table.columns) lines.push_back(describe_range(column.values));
  return lines;
}

/// A trace of one period usually lacks its last point, which would repeat the first.
double read_period(const Section& section, GriddedTable& table, Outside outside) {
  if (table.columns.front().axes.size() > 1)
    section.forbid({"period"}, "only a table of one argument can repeat");
  if (!section.has("period") || !section.is_valid()) return 0;
  const LabelledArray axis = table.columns.front().axes.front();
  const double factor = unit_of_label(axis.label, section.name()).factor;
  const std::string unit = axis.label.unit.value_or("");
  const double period = section["period"].in_unit(unit).real();
  const std::vector<double>& points = axis.numbers;
  const double gap = points.front() + period / factor - points.back();
  if (gap <= 0.5 * kTableSlack * period / factor || outside != Outside::error || !section.is_valid())
    return period;
  if (gap > 1.5 * (points.back() - points[points.size() - 2])) {
    section.fail("period", fmt::format("it is {:.7g} {}, but the table has only {}. Correct it, or set "
                                       "'outside' for the rest of the period.",
                                       period / factor, unit, describe_range(axis)));
  }
  for (GriddedColumn& column : table.columns) {
    column.axes.front().numbers.push_back(points.back() + gap);
    column.values.numbers.push_back(column.values.numbers.front());
  }
  return period;
}

}  // namespace

Tables::Table& Tables::table(const std::string& name) {
  const auto [entry, fresh] = tables_.try_emplace(name);
  Table& own = entry->second;
  if (!fresh) return own;
  const Section section = top_.table("table").table(name);
  own.outside = section["outside"].choice(kOutsideNames);
  own.data = read_table_file(section);
  if (!own.data.columns.empty()) {
    own.lines = describe_table(own.data);
    try {
      for (const LabelledArray& axis : own.data.columns.front().axes) unit_of_label(axis.label, name);
      const Unit first = unit_of_label(own.data.columns.front().axes.front().label, name);
      own.period = read_period(section, own.data, own.outside) / argument_unit(first);
    } catch (const ValueError& fault) {
      section.fail("file", fault.what());
    }
  }
  if (own.data.misfit > 0.05) {
    section.warn("file",
                 fmt::format("its points are resampled on a lattice that differs from them by up to {:.0f} % "
                             "of a column's range. Give 'resample' more points than `tonks check` shows.",
                             100 * own.data.misfit));
  }
  own.is_read = true;
  return own;
}

const TableColumn& Tables::column(const std::string& name) {
  const std::string table_name = name.substr(0, name.find('.'));
  const std::string column_name = name.substr(table_name.size() + 1);
  const std::vector<std::string> known = top_.names_in("table");
  if (std::ranges::count(known, table_name) == 0) {
    throw ValueError(
        fmt::format("there is no table '{}'. {}", table_name,
                    suggestion_or(table_name, known, fmt::format("Add [table.{}].", table_name))));
  }
  Table& own = table(table_name);
  if (!own.is_read) throw ValueError(fmt::format("the table '{}' is defined through itself.", table_name));
  if (!top_.is_valid("table." + table_name)) throw ValueError("");
  if (own.used.contains(column_name)) return *own.used.at(column_name);

  std::vector<std::string> names;
  for (const GriddedColumn& one : own.data.columns) names.push_back(one.values.label.name);
  if (const auto count = std::ranges::count(names, column_name); count != 1) {
    throw ValueError(count > 1
                         ? fmt::format("the table '{}' has several columns '{}'. Name them in its 'columns'.",
                                       table_name, column_name)
                         : fmt::format("the table '{}' has no column of values '{}'. Choose {}.", table_name,
                                       column_name, alternatives(names)));
  }
  GriddedColumn& found = own.data.columns[std::ranges::find(names, column_name) - names.begin()];
  unit_of_label(found.values.label, table_name);
  if (own.outside == Outside::hold) spread_into_nan(found);
  if (own.outside == Outside::zero)
    std::ranges::replace_if(
        found.values.numbers, [](double value) { return std::isnan(value); }, 0.0);
  std::vector<TableArray> axes;
  axes.reserve(found.axes.size());
  for (const LabelledArray& axis : found.axes) axes.push_back(converted(axis, table_name, true));
  TableArray values = converted({found.values.label, std::move(found.values.numbers)}, table_name, false);
  return *(own.used[column_name] = std::make_shared<TableColumn>(table_name, std::move(axes),
                                                                 std::move(values), own.outside, own.period));
}

std::vector<TableSummary> Tables::summaries() {
  std::vector<TableSummary> all;
  for (const std::string& name : top_.names_in("table")) {
    const Table& own = table(name);
    TableSummary& summary = all.emplace_back(TableSummary{name, own.lines});
    for (const auto& entry : own.used) summary.bytes += 8 * std::ssize(entry.second->value_array().numbers);
    if (own.used.empty())
      top_.table("table").warn(
          name, fmt::format("no formula uses this table. Write {}.COLUMN(…) where you need it.", name));
  }
  return all;
}

}  // namespace tonks
