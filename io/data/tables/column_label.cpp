#include "io/data/tables/column_label.hpp"

#include <algorithm>
#include <cctype>

#include "io/deck/units.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Rewrites the spellings of oscilloscopes and of COMSOL.
std::string plain_unit(std::string_view written) {
  std::string unit(trim(written));
  constexpr auto kWords = std::to_array<std::pair<std::string_view, const char*>>({{"second", "s"},
                                                                                   {"volt", "V"},
                                                                                   {"ampere", "A"},
                                                                                   {"tesla", "T"},
                                                                                   {"gauss", "G"},
                                                                                   {"1", ""},
                                                                                   {"-", ""}});
  for (const auto& [word, symbol] : kWords) {
    if (lower_case(unit) == word || lower_case(unit) == std::string(word) + "s") return symbol;
  }
  const std::size_t divisor = unit.find("/(");
  if (divisor == std::string::npos || !unit.ends_with(')')) return unit;
  return unit.substr(0, divisor + 1) +
         replaced(unit.substr(divisor + 2, unit.size() - divisor - 3), {"*", "·", " "}, "/");
}

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const unsigned char letter : text) {
    if (letter == '.' && !name.empty() && std::isalpha(static_cast<unsigned char>(name.back())) != 0)
      name.clear();
    if (std::isalnum(letter) != 0 || letter == '_') {
      name += static_cast<char>(letter);
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  name = trim(name, "_");
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "column" + name : name;
}

/// The start of the bracket that ends a text, or npos.
std::size_t last_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += text[at] == ')' || text[at] == ']' ? 1 : text[at] == '(' || text[at] == '[' ? -1 : 0;
    if (depth <= 0) return at + 1 < text.size() ? at : std::string_view::npos;
  }
  return std::string_view::npos;
}

/// Between blanks, a unit in brackets and COMSOL's "@ t=0" belong to the name before them.
std::vector<std::string> split_header(std::string_view line) {
  line = trim(line, "#%! \t");
  const std::size_t mark = std::min({line.find(';'), line.find('\t')});
  const char separator = mark != std::string_view::npos             ? line[mark]
                         : line.find(',') != std::string_view::npos ? ','
                                                                    : ' ';
  Cells cells;
  split_cells(line, separator, cells);
  std::vector<std::string> labels;
  for (const std::string_view cell : cells) {
    const auto is_open = [&](char left, char right) {
      return std::ranges::count(labels.back(), left) > std::ranges::count(labels.back(), right);
    };
    if (separator == ' ' && !labels.empty() &&
        (cell.find_first_of("([@") == 0 || cell.find('=') != std::string_view::npos || is_open('(', ')') ||
         is_open('[', ']'))) {
      labels.back().append(" ") += cell;
    } else {
      labels.emplace_back(cell);
    }
  }
  return labels;
}

/// A line under the names that has only units, such as "(ms),(V)" or "second,Volt".
std::vector<std::string> row_of_units(std::string_view line) try {
  std::vector<std::string> units;
  Cells cells;
  split_cells(trim(line, "#%! \t"),
              separator_of(replaced(std::string(trim(line, "#%! \t")), {"(", ")", "[", "]"}, "")), cells);
  for (const std::string_view cell : cells)
    parse_unit(
        units.emplace_back(plain_unit(last_bracket(cell) == 0 ? cell.substr(1, cell.size() - 2) : cell)));
  return units;
} catch (const ValueError&) {
  return {};
}

/// COMSOL states the unit of the coordinates once, in a line such as "% Length unit: mm".
void apply_length_unit(const std::vector<std::string_view>& lines, std::vector<ColumnLabel>& labels) {
  constexpr std::string_view kTitle = "Length unit";
  for (std::string_view line : lines) {
    line = trim(line, "%\" \t");
    if (!line.starts_with(kTitle)) continue;
    for (ColumnLabel& label : labels) {
      if (label.unit || label.name.size() > 1 ||
          std::string_view("xyzrXYZR").find(label.name) == std::string_view::npos)
        break;
      label.unit = plain_unit(trim(line.substr(kTitle.size()), ":,;\" \t"));
    }
  }
}

}  // namespace

ColumnLabel label_in_header(std::string_view text) {
  text = trim(text.substr(0, text.find('@')));
  const std::size_t bracket = last_bracket(text);
  if (bracket == std::string_view::npos) return {as_identifier(text)};
  return {as_identifier(text.substr(0, bracket)),
          plain_unit(text.substr(bracket + 1, text.size() - bracket - 2))};
}

ColumnLabel label_in_deck(std::string_view text) {
  text = trim(text);
  const std::size_t blank = text.find_first_of(" ([");
  if (blank == std::string_view::npos) return {as_identifier(text)};
  if (last_bracket(trim(text.substr(blank))) == 0) return label_in_header(text);
  return {as_identifier(text.substr(0, blank)), plain_unit(text.substr(blank))};
}

std::vector<ColumnLabel> labels_in_header(const std::vector<std::string_view>& lines, std::size_t count) {
  if (lines.empty()) return {};
  std::vector<std::string> units = row_of_units(lines.back());
  if (units.size() != count || lines.size() < 2 || split_header(lines[lines.size() - 2]).size() != count)
    units.clear();
  const std::vector<std::string> names = split_header(lines[lines.size() - (units.empty() ? 1 : 2)]);
  if (names.size() != count) return {};
  std::vector<ColumnLabel> labels(count);
  for (std::size_t k = 0; k < count; ++k) {
    labels[k] = label_in_header(names[k]);
    if (!units.empty()) labels[k].unit = units[k];
  }
  apply_length_unit(lines, labels);
  return labels;
}

}  // namespace tonks
