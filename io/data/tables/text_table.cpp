#include "io/data/tables/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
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

/// `marks` has the decimal point and the decimal comma, once they have occurred.
void add_table_row(const Cells& cells, Cells& marks, TextTable& table) {
  if (cells.size() != table.columns.size()) {
    throw ValueError(
        fmt::format("the row '{}' has {} value{}, and the first row has {}. Give one for each column. If the "
                    "rows begin later, set 'skip'.",
                    shown({cells.front().begin(), cells.back().end()}), cells.size(),
                    cells.size() == 1 ? "" : "s", table.columns.size()));
  }
  // One of two marks may stand between thousands.
  const std::string_view row(cells.front().begin(), cells.back().end());
  if (row.find('.') != std::string_view::npos) marks[0] = ".";
  if (row.find_first_of(" \t;\"") != std::string_view::npos && row.find(',') != std::string_view::npos) {
    for (const std::string_view cell : cells)
      marks[1] = cell.find(',') != std::string_view::npos ? "," : marks[1];
  }
  refuse_mixed_marks(marks);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::optional<double> number = number_or_nan(cells[k]);
    if (!number) {
      throw ValueError(fmt::format(
          "column {} has '{}'. Give a number without a unit, or NaN. If the rows begin later, set 'skip'.",
          k + 1, shown(cells[k])));
    }
    if (std::abs(*number) == 9.9e37 || *number == 9.91e37)
      throw ValueError(
          fmt::format("column {} has {}, with which an oscilloscope marks a value beyond its range.", k + 1,
                      shown(cells[k])));
    table.columns[k].push_back(*number);
  }
}

/// A fast path for the rows of a large map. Returns false, and adds nothing, unless the line has only plain
/// numbers.
bool add_plain_row(std::string_view line, char separator, TextTable& table) {
  std::array<double, 16> numbers{};
  const char* at = line.begin();
  const auto skip_blanks = [&] {
    at = std::find_if(at, line.end(), [](char letter) { return letter != ' ' && letter != '\t'; });
  };
  const std::size_t count = table.columns.size();
  if (count == 0 || count > numbers.size()) return false;
  for (std::size_t k = 0; k < count; ++k) {
    const auto [end, error] = std::from_chars(at, line.end(), numbers[k]);
    if (error != std::errc() || std::abs(numbers[k]) > 1e37) return false;
    at = end;
    skip_blanks();
    if (k + 1 == count) break;
    const bool blanks = separator == ' ' || separator == '\t';
    if (at == line.end() || (blanks ? at == end : *at++ != separator)) return false;
    skip_blanks();
  }
  if (at != line.end()) return false;
  for (std::size_t k = 0; k < count; ++k) table.columns[k].push_back(numbers[k]);
  return true;
}

/// COMSOL states the number of rows, which reveals a file that was cut off.
void require_stated_rows(const std::vector<std::string_view>& header, std::size_t rows) {
  constexpr std::string_view kTitle = "% Nodes";
  for (const std::string_view line : header) {
    const std::optional<double> stated =
        line.starts_with(kTitle) ? parse_number(trim(line.substr(kTitle.size()), ":,; \t")) : std::nullopt;
    if (stated && *stated > static_cast<double>(rows))
      throw ValueError(fmt::format(
          "the file ends after {} rows, but its header states {}. Export it again, or correct the header.",
          rows, *stated));
  }
}

}  // namespace

TextTable parse_text_table(std::string_view text, i64 skipped) {
  Lines lines(text);
  TextTable table;
  std::vector<std::string_view> header;
  Cells cells;
  Cells marks(2);
  char separator = 0;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (!table.columns.empty() && std::ssize(table.columns) * std::ssize(table.columns[0]) >= kLargestTable)
        throw ValueError(fmt::format("a table has {} numbers at most. Export fewer points or columns.",
                                     count_text(kLargestTable)));
      if (marks[0] == "." && add_plain_row(*line, separator, table)) continue;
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
        for (std::vector<double>& column : table.columns)
          column.reserve(std::min<std::size_t>(text.size() / row.size(), kLargestTable / cells.size()));
        table.labels = labels_in_header(header, cells.size());
      }
      if (cells.size() != table.columns.size()) split_cells(row, separator_of(row), cells);
      if (!cells.empty()) add_table_row(cells, marks, table);
    }
    if (table.columns.empty())
      throw ValueError(
          "the file has no row that consists only of two or more numbers. Remove any columns of text, and "
          "any units from the cells.");
    require_stated_rows(header, table.columns[0].size());
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return table;
}

}  // namespace tonks
