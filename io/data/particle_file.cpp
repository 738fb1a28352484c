#include "io/data/particle_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/problem/place_text.hpp"
#include "io/data/curve_file.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

constexpr int kWeightColumn = 6;
constexpr int kTimeColumn = 7;
constexpr int kStepColumn = 8;  ///< a list of impacts has it; it is ignored
constexpr int kColumns = 9;

std::string column_name(const Grid& grid, int column) {
  return column >= kWeightColumn ? std::array{"weight", "time", "step"}[column - kWeightColumn]
                                 : coordinate_name(grid, static_cast<Coordinate>(column));
}

/// Returns kColumns for an unknown name.
int column_of(const Grid& grid, std::string_view name) {
  int column = 0;
  while (column < kColumns && column_name(grid, column) != name) ++column;
  return name == "theta" ? kColumns : column;
}

bool is_column_of_any_grid(std::string_view name) {
  return column_of({}, name) < kColumns || column_of({.geometry = Geometry::cylindrical}, name) < kColumns;
}

/// A header such as "x (m), vx (m/s)" in lower case, without the units that Tonks reads.
std::string without_si_units(std::string_view header) {
  const std::string uniform = replaced(lower_case(header), {"m s^-1", "m s-1", "m.s-1", "m s⁻¹"}, "m/s");
  const std::string bare = replaced(uniform, {" (m/s)", " [m/s]", " (m)", " [m]", " (s)", " [s]"}, "");
  return replaced(bare, {"(m/s)", "[m/s]", "(m)", "[m]", "(s)", "[s]"}, "");
}

bool is_row_of_si_units(std::string_view line) {
  return line.find('m') != std::string_view::npos && trim(line, "m/s()[],;\" \t").empty();
}

/// Below the header, the "#N/A" of a spreadsheet is an invalid value and not a comment.
bool is_comment_below_header(std::string_view line) {
  return line == "#" || line.starts_with("# ") || line.starts_with("##") || line.starts_with('%');
}

void review_particle_units(std::string_view text, i64 line, StatedUnit& unit) {
  read_particle_units(text, line, unit);
  if (!unit.declared) return;
  throw ValueError(fmt::format(
      "this line gives the unit {}. Save the positions in m and the velocities in m/s.", unit.other));
}

std::vector<int> read_header(const Cells& cells, const Grid& grid, bool timed, ParticleFile& file) {
  std::vector<int> columns;
  for (const std::string_view cell : cells) {
    const int column = columns.emplace_back(column_of(grid, cell));
    if (column == kColumns) {
      throw ValueError(fmt::format(
          "unknown column '{}'. The header names columns among {}{} and weight{}.", shown(cell),
          grid.is_round() ? "r, z, vr, vtheta, vz" : "x, y, z, vx, vy, vz", timed ? ", time" : "",
          cell.empty()                                         ? ". Leave out a column of row numbers"
          : cell.find_first_of("([") != std::string_view::npos ? ". The units must be m, m/s and s"
                                                               : ""));
    }
    if (std::exchange(file.has[column], true))
      throw ValueError(fmt::format("the column '{}' is there twice. Remove one.", cell));
  }
  if (timed && !file.has[kTimeColumn]) throw ValueError("a source needs the column 'time', in s. Add it.");
  if (!timed && (file.has[kTimeColumn] || file.has[kStepColumn]))
    throw ValueError(
        "the particles of a species all start at t = 0. Remove the columns 'time' and 'step', or give the "
        "file to a [source.NAME].");
  return columns;
}

bool names_columns(std::string_view header) {
  const std::string line = without_si_units(header);
  Cells cells;
  split_cells(line, separator_of(line), cells);
  return !cells.empty() && std::ranges::all_of(cells, is_column_of_any_grid);
}

/// Returns whether a line is the first row of data, and updates `header`. A line that consists only of column
/// names is the header, even in a comment, as NumPy and COMSOL write it. Without such a line, the header is
/// the last line before the data that is not a comment.
bool is_under_header(std::string_view line, std::string_view& header) {
  const bool known = names_columns(header);
  const std::string_view bare = trim(line, "#% \t");
  const bool comment = line.starts_with('#') || line.starts_with('%');
  if (!comment && starts_with_number(line)) {
    if (header.empty()) header = line;
    return true;
  }
  if (known && !names_columns(bare) && !is_comment_below_header(line)) return !is_row_of_si_units(line);
  if (names_columns(bare) || (!known && !comment)) header = bare;
  return false;
}

double read_number(std::string_view cell, const Grid& grid, int column) {
  const std::optional<double> value = parse_number(cell);
  if (value && (column != kWeightColumn || *value > 0)) return *value;
  if (value)
    throw ValueError(fmt::format("the weight is {}. Give a weight above 0, or remove the row.", *value));
  throw ValueError(fmt::format("{} is '{}'. Give a finite number, without a unit.", column_name(grid, column),
                               shown(cell)));
}

void add_particle(const Cells& cells, const std::vector<int>& columns, const Grid& grid, ParticleFile& file) {
  PhasePoint& phase = file.particles.emplace_back();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double value = read_number(cells[i], grid, columns[i]);
    if (columns[i] < kWeightColumn) phase[columns[i]] = value;
    if (columns[i] == kWeightColumn) file.weights.push_back(value);
    if (columns[i] == kTimeColumn) file.times.push_back(value);
  }
}

void check_particle(const PhasePoint& phase, const Grid& grid, bool relativistic, bool timed) {
  require_on_grid(phase, grid, "Remove the column.");
  for (int axis = 0; axis < grid.dimensions && !timed; ++axis) {
    if (!grid.holds(axis, phase[axis])) throw ValueError(outside_text(grid, axis, phase[axis]));
  }
  const double speed = std::hypot(phase[3], phase[4], phase[5]);
  if (relativistic && speed >= kSpeedOfLight) {
    throw ValueError(fmt::format("the speed is {:.6g} c. Give the velocity, not γv.", speed / kSpeedOfLight));
  }
}

}  // namespace

void require_on_grid(const PhasePoint& phase, const Grid& grid, const char* advice) {
  for (int axis = grid.dimensions; axis < 3; ++axis) {
    if (phase[axis] == 0) continue;
    throw ValueError(fmt::format("{0} = {1:.6g} m, but the grid is {2}D and has no {0}. {3}",
                                 axis_name(grid, axis), phase[axis], grid.dimensions, advice));
  }
}

ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic, bool timed) {
  Lines lines(text);
  ParticleFile file;
  std::vector<int> columns;
  Cells cells;
  std::string_view header;
  char separator = 0;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (trim(*line, ",; \t\"").empty()) continue;
      if (columns.empty() || is_comment_below_header(*line))
        review_particle_units(*line, lines.number(), file.unit);
      if (columns.empty() && !is_under_header(*line, header)) continue;
      if (columns.empty()) {
        const std::string names = without_si_units(header);
        separator = separator_of(names);
        split_cells(names, separator, cells);
        columns = read_header(cells, grid, timed, file);
        // In a file with one column, a comma is a decimal comma.
        if (columns.size() == 1) separator = ';';
      }
      if (is_comment_below_header(*line)) continue;
      split_cells(*line, separator, cells);
      // NumPy may use different separators for the header and for the numbers.
      if (cells.size() != columns.size() && columns.size() > 1)
        split_cells(*line, separator_of(*line), cells);
      if (cells.size() != columns.size()) {
        throw ValueError(fmt::format("the row has {} values, and the header {}. Give one for each column.",
                                     cells.size(), columns.size()));
      }
      refuse_mixed_marks(cells);
      add_particle(cells, columns, grid, file);
      check_particle(file.particles.back(), grid, relativistic, timed);
    }
    if (file.particles.empty() && timed)
      throw ValueError("the list has no particles. If a run has written it, none has reached the surface.");
    if (file.particles.empty())
      throw ValueError("the file has no particles. Give a header such as x,vx, and a row for each.");
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return file;
}

}  // namespace tonks
