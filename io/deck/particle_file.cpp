#include "io/deck/particle_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "io/deck/places.hpp"
#include "io/deck/units.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

constexpr int kColumns = 6;

std::string_view trim(std::string_view text, std::string_view letters = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::string shown(std::string_view cell) {
  return cell.size() > 40 ? std::string(cell.substr(0, 40)) + "…" : std::string(cell);
}

/// Takes the first line off a text. Any of LF, CRLF and CR ends it.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return trim(line);
}

void split_cells(std::string_view line, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find(',', start), line.size());
    cells.push_back(trim(line.substr(start, end - start), " \t\""));
    start = end + 1;
  }
}

/// The index in a Phase, or kColumns.
int column_of(std::string_view name) {
  return static_cast<int>(
      std::find(kCoordinateNames.begin(), kCoordinateNames.begin() + kColumns, lower_case(name)) -
      kCoordinateNames.begin());
}

std::vector<int> read_header(const std::vector<std::string_view>& cells, ParticleFile& file) {
  std::vector<int> columns;
  for (const std::string_view cell : cells) {
    const int column = columns.emplace_back(column_of(cell));
    if (column == kColumns) {
      throw ValueError(fmt::format(
          "unknown column '{}'. The first row names columns among x, y, z, vx, vy and vz{}.", shown(cell),
          cell.empty() ? ". Leave out a column of row numbers"
          : cell.find_first_of(";\t ") == std::string_view::npos
              ? ""
              : ", and all rows have commas between them"));
    }
    if (std::exchange(file.has[column], true))
      throw ValueError(fmt::format("the column '{}' is there twice. Remove one.", cell));
  }
  return columns;
}

double read_number(std::string_view cell, int column) {
  const std::string_view digits = cell.starts_with('+') && !cell.starts_with("+-") ? cell.substr(1) : cell;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc() && end == digits.data() + digits.size() && std::isfinite(value)) return value;
  throw ValueError(fmt::format("{} is '{}'. Give a finite number, without a unit.", kCoordinateNames[column],
                               shown(cell)));
}

void check_particle(const Phase& phase, const Grid& grid, bool relativistic) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= grid.dimensions) {
      if (phase[axis] == 0) continue;
      throw ValueError(fmt::format("{0} = {1:.6g} m, but the grid is {2}D and has no {0}. Remove the column.",
                                   kAxisNames[axis], phase[axis], grid.dimensions));
    }
    if (!grid.holds(axis, phase[axis])) throw ValueError(outside_text(grid, axis, phase[axis]));
  }
  const double speed = std::hypot(phase[3], phase[4], phase[5]);
  if (relativistic && speed >= kSpeedOfLight) {
    throw ValueError(fmt::format("the speed is {:.6g} c. Give the velocity, not γv.", speed / kSpeedOfLight));
  }
}

}  // namespace

ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  ParticleFile file;
  std::vector<int> columns;
  std::vector<std::string_view> cells;
  i64 number = 1;
  try {
    if (text.find('\0') != std::string_view::npos)
      throw ValueError("this is not plain text. Save it as CSV in UTF-8.");
    for (; !text.empty(); ++number) {
      const std::string_view line = take_line(text);
      // Below the header, a spreadsheet's #N/A is a value.
      const bool comment =
          line.starts_with('#') && (columns.empty() || line.size() == 1 || line[1] == ' ' || line[1] == '#');
      split_cells(line.substr(comment ? 1 : 0), cells);
      // NumPy writes the header as a comment, and spreadsheets leave rows of commas.
      const bool names = std::all_of(cells.begin(), cells.end(), [&](auto cell) {
        return columns.empty() && column_of(cell) < kColumns;
      });
      if ((comment && !names) || trim(line, ", \t").empty()) continue;
      if (columns.empty()) {
        columns = read_header(cells, file);
        continue;
      }
      if (cells.size() != columns.size()) {
        throw ValueError(fmt::format("the row has {} values, and the header {}. Give one for each column.",
                                     cells.size(), columns.size()));
      }
      Phase& phase = file.particles.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i) phase[columns[i]] = read_number(cells[i], columns[i]);
      check_particle(phase, grid, relativistic);
    }
    if (file.particles.empty())
      throw ValueError("the file has no particles. Give a header such as x,vx, and a row for each.");
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", number, fault.what()));
  }
  return file;
}

}  // namespace tonks
