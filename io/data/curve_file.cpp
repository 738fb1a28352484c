#include "io/data/curve_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

bool names_cross_section_first(std::string_view header) {
  const std::string text = lower_case(header);
  const std::size_t energy = std::min(text.find("energ"), text.find("(ev)"));
  const std::size_t area = std::min({text.find("cross"), text.find("sigma"), text.find("σ")});
  return energy != std::string::npos && area < energy;
}

/// Whether a value is small enough to be a cross section in m². Such an energy indicates swapped columns.
bool is_area(double value) { return value < 1e-9; }

/// Recognises a first row with a typing error, so that it is not taken for a header.
bool is_damaged_row(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  const std::optional<double> second = cells.size() == 2 ? parse_number(cells[1]) : std::nullopt;
  return second && *second > 0 && is_area(*second) &&
         cells[0].find_first_of("0123456789") != std::string_view::npos;
}

std::optional<double> row_count_in(std::string_view line) {
  const std::string_view cell = trim(line, ",; \t\"");
  return cell.find_first_not_of("0123456789") == std::string_view::npos ? parse_number(cell) : std::nullopt;
}

void add_row(Curve& curve, CurveRow row) {
  if (!curve.energies.empty() && row.energy < curve.energies.back()) {
    throw ValueError(fmt::format("the energy falls from {} to {} eV. Put the rows in rising order{}.",
                                 curve.energies.back(), row.energy,
                                 is_area(row.energy) ? ", with the energy first" : ""));
  }
  curve.add(row.energy, row.value);
}

void read_curve_units(std::string_view text, i64 line, CurveUnits& units) {
  units.read(text, line);
  if (units.energy.declared) {
    throw ValueError(
        fmt::format("this line gives the energy in another unit than eV: {}. Save the table with the energy "
                    "first, in eV.",
                    units.energy.other));
  }
  if (units.rate.declared) {
    throw ValueError(
        fmt::format("{} is the unit of a rate coefficient. Give a cross section, in m².", units.rate.other));
  }
}

void review_rows(const Curve& curve, std::optional<double> count) {
  if (curve.energies.size() < 2)
    throw ValueError(fmt::format(
        "the table has {}. Give two or more, each with an energy in eV and a cross section in m².",
        curve.energies.empty() ? "no rows" : "one row"));
  if (count && *count != static_cast<double>(curve.energies.size())) {
    throw ValueError(
        fmt::format("the table has {} rows, but the single number above them is {}. If that number counts "
                    "the rows, complete the table. Otherwise remove the number.",
                    curve.energies.size(), *count));
  }
  if (is_area(curve.energies.back()))
    throw ValueError("the energies are all tiny. Save the table with the energy first, in eV.");
}

}  // namespace

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find_first_of("#!%")));
}

bool starts_with_number(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  return !cells.empty() && parse_number(cells.front());
}

void refuse_markup(std::string_view line) {
  if (line.starts_with('<'))
    throw ValueError("this is XML or a web page. On LXCat, download the cross sections in the text format.");
}

CurveRow parse_row(std::string_view line, bool swapped) {
  Cells cells;
  line = without_comment(line);
  split_cells(line, separator_of(line), cells);
  if (cells.size() != 2) {
    throw ValueError(
        fmt::format("the row '{}' has {} value{}. Give an energy in eV and a cross section in m².",
                    shown(line), cells.size(), cells.size() == 1 ? "" : "s"));
  }
  refuse_mixed_marks(cells);
  const auto number = [&](int column, const char* name) {
    const std::string_view cell = cells[swapped ? 1 - column : column];
    const std::optional<double> value = parse_number(cell);
    if (!value || *value < 0)
      throw ValueError(
          fmt::format("the {} is '{}'. Give a number, of 0 or more, without a unit.", name, shown(cell)));
    return *value + 0.0;
  };
  return {.energy = number(0, "energy"), .value = number(1, "cross section")};
}

CurveFile parse_curve_file(std::string_view text) {
  Lines lines(text);
  CurveFile file;
  std::string_view header;
  std::optional<double> count;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (trim(*line, ",; \t-=\"").empty()) continue;
      const std::string_view row = without_comment(*line);
      const bool above_rows = file.curve.energies.empty();
      if (above_rows && !starts_with_number(row) && !is_damaged_row(row)) {
        if (header.empty()) refuse_markup(*line);
        if (line->starts_with("SPECIES:") || *line == "ELASTIC" || *line == "EFFECTIVE" ||
            *line == "MOMENTUM")
          throw ValueError("this is an LXCat file. Name it as 'cross_sections', under [collisions.NAME].");
        header = *line;
        read_curve_units(header, lines.number(), file.units);
        continue;
      }
      if (row.size() < line->size()) file.remarks.read(line->substr(row.size()), lines.number());
      if (above_rows && !count && row_count_in(row)) {
        count = row_count_in(row);
      } else if (!row.empty()) {
        // A title such as "cross section against energy" does not prove that the columns are swapped. So the
        // values of the first row must confirm the order.
        if (above_rows && names_cross_section_first(header) && !is_area(parse_row(row).energy)) header = {};
        add_row(file.curve, parse_row(row, names_cross_section_first(header)));
      }
    }
    review_rows(file.curve, count);
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return file;
}

}  // namespace tonks
