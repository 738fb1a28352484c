#include "io/data/tables/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

std::optional<double> number_or_nan(std::string_view cell) {
  if (const std::optional<double> number = parse_number(cell)) return number;
  if (lower_case(trim(cell, "+-")) == "nan") return NAN;
  return std::nullopt;
}

bool is_number_cell(std::string_view cell) { return number_or_nan(cell).has_value(); }

/// A comment starts a line, or follows a blank. So the "#N/A" of a spreadsheet is not one.
std::string_view before_comment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter > '%' || (letter != '#' && letter != '%' && letter != '!') ||
        line.substr(at).starts_with("#N/A"))
      continue;
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t' || line.substr(0, at) == "\"")
      return trim(line.substr(0, at), " \t\"");
  }
  return line;
}

/// A first row with a typing error must not be taken for a header.
void refuse_damaged_row(std::string_view line, std::size_t columns) {
  Cells cells;
  line = before_comment(line);
  split_cells(line, separator_of(line), cells);
  if (cells.size() != columns || 2 * std::ranges::count_if(cells, is_number_cell) < std::ssize(cells)) return;
  throw ValueError(fmt::format(
      "the line above, '{}', looks like a row with an error. Correct it, or pass over it with 'skip'.",
      shown(line)));
}

void add_table_row(const Cells& cells, char separator, TextTable& table) {
  if (cells.size() != table.columns.size()) {
    throw ValueError(
        fmt::format("the row '{}' has {} value{}, and the first row has {}. Give one for each column. If the "
                    "rows begin later, set 'skip'.",
                    shown({cells.front().begin(), cells.back().end()}), cells.size(),
                    cells.size() == 1 ? "" : "s", table.columns.size()));
  }
  if (separator != ',' &&
      std::string_view(cells.front().begin(), cells.back().end()).find(',') != std::string_view::npos)
    refuse_mixed_marks(cells);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::optional<double> number = number_or_nan(cells[k]);
    if (!number) {
      throw ValueError(fmt::format(
          "column {} has '{}'. Give a number without a unit, or NaN. If the rows begin later, set 'skip'.",
          k + 1, shown(cells[k])));
    }
    table.columns[k].push_back(*number);
  }
  if (std::ssize(table.columns) * std::ssize(table.columns[0]) > kLargestTable)
    throw ValueError(fmt::format("a table has {} numbers at most. Export fewer points or columns.",
                                 count_text(kLargestTable)));
}

}  // namespace

TextTable parse_text_table(std::string_view text, i64 skipped) {
  Lines lines(text);
  TextTable table;
  std::vector<std::string_view> header;
  Cells cells;
  char separator = 0;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (trim(*line, ",; \t-=\"#%!").empty()) continue;
      const std::string_view row = before_comment(*line);
      if (table.columns.empty()) separator = separator_of(row);
      split_cells(row, separator, cells);
      if (table.columns.empty()) {
        if (lines.number() <= skipped || cells.size() < 2 || !std::ranges::all_of(cells, is_number_cell)) {
          header.push_back(*line);
          continue;
        }
        if (!header.empty() && lines.number() > skipped + 1) refuse_damaged_row(header.back(), cells.size());
        table.columns.resize(cells.size());
        table.labels = labels_in_header(header, cells.size());
      }
      if (cells.size() != table.columns.size()) split_cells(row, separator_of(row), cells);
      if (!cells.empty()) add_table_row(cells, separator, table);
    }
    if (table.columns.empty())
      throw ValueError(
          "the file has no row that consists only of two or more numbers. Remove any columns of text, and "
          "any units from the cells.");
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return table;
}

}  // namespace tonks
