#include "io/data/curve_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find_first_of("#!%")));
}

bool names_cross_section_first(std::string_view header) {
  const std::string text = lower_case(header);
  const std::size_t energy = std::min(text.find("energ"), text.find("(ev)"));
  const std::size_t area = std::min({text.find("cross"), text.find("sigma"), text.find("σ")});
  return energy != std::string::npos && area < energy;
}

/// Whether a value is small enough to be a cross section in m². Such an energy indicates swapped columns.
bool is_area(double value) { return value < 1e-9; }

std::string first_in(const std::string& text, std::initializer_list<const char*> words) {
  const auto* found = std::find_if(words.begin(), words.end(),
                                   [&](const char* word) { return text.find(word) != std::string::npos; });
  return found != words.end() ? *found : "";
}

/// Recognises a first row with a typing error, so that it is not taken for a header.
bool is_damaged_row(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  const std::optional<double> second = cells.size() == 2 ? parse_number(cells[1]) : std::nullopt;
  return second && *second > 0 && is_area(*second) &&
         cells[0].find_first_of("0123456789") != std::string_view::npos;
}

void review_units(const std::string& titles, CurveFile& file) {
  const std::string unit = first_in(titles, {"(kev", "[kev", "_kev", "/kev", "in kev", "(mev", "[mev", "_mev",
                                             "/mev", "in mev", "(j)", "[j]", "joule"});
  if (!unit.empty() || is_area(file.curve.energies.back())) {
    throw ValueError(fmt::format(
        "{}. Save the table with the energy first, in eV.",
        unit.empty() ? "the energies are all tiny" : "the header gives the energy in another unit than eV"));
  }
  file.other_area_unit = first_in(titles, {"cm2", "cm^2", "cm²", "cm**2", "Å", "angstrom", "barn"});
}

}  // namespace

bool starts_with_number(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  return !cells.empty() && parse_number(cells.front());
}

void refuse_markup(std::string_view line) {
  if (line.starts_with('<'))
    throw ValueError("this is XML or a web page. On LXCat, download the cross sections in the text format.");
}

void add_row(Curve& curve, std::string_view line, bool swapped) {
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
  const double energy = number(0, "energy");
  if (!curve.energies.empty() && energy < curve.energies.back()) {
    throw ValueError(fmt::format("the energy falls from {} to {} eV. Put the rows in rising order{}.",
                                 curve.energies.back(), energy,
                                 is_area(energy) ? ", with the energy first" : ""));
  }
  curve.add(energy, number(1, "cross section"));
}

CurveFile parse_curve_file(std::string_view text) {
  Lines lines(text);
  CurveFile file;
  std::string_view header;
  std::string titles;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (trim(*line, ",; \t-=\"").empty()) continue;
      if (file.curve.energies.empty() && !starts_with_number(without_comment(*line)) &&
          !is_damaged_row(without_comment(*line))) {
        if (header.empty()) refuse_markup(*line);
        if (line->starts_with("SPECIES:") || *line == "ELASTIC" || *line == "EFFECTIVE" ||
            *line == "MOMENTUM")
          throw ValueError("this is an LXCat file. Name it as 'cross_sections', under [collisions.NAME].");
        header = *line;
        titles.append(header) += '\n';
      } else if (!without_comment(*line).empty()) {
        // A title such as "cross section against energy" does not prove that the columns are swapped. So the
        // values of the first row must confirm the order.
        Curve first;
        if (file.curve.energies.empty() && names_cross_section_first(header)) add_row(first, *line);
        if (!first.energies.empty() && !is_area(first.energies[0])) header = {};
        add_row(file.curve, *line, names_cross_section_first(header));
      }
    }
    if (file.curve.energies.size() < 2)
      throw ValueError(fmt::format(
          "the table has {}. Give two or more, each with an energy in eV and a cross section in m².",
          file.curve.energies.empty() ? "no rows" : "one row"));
    review_units(lower_case(titles), file);
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return file;
}

}  // namespace tonks
