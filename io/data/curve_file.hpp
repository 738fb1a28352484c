#pragma once

#include <string_view>

#include "core/problem/collisions.hpp"
#include "io/data/header_units.hpp"

namespace tonks {

struct CurveFile {
  Curve curve;
  CurveUnits units;    ///< from the lines above the rows
  CurveUnits remarks;  ///< from the other comments, which may concern a single row
};

/// Parses two columns: the energy and then the cross section, unless a header gives the opposite order.
/// A single number above the rows is their count. Throws a ValueError whose message starts with the line
/// number.
CurveFile parse_curve_file(std::string_view text);

struct CurveRow {
  double energy = 0;
  double value = 0;
};

/// Reads the two numbers of a line. Throws a ValueError.
CurveRow parse_row(std::string_view line, bool swapped = false);

/// The part of a line before the first comment mark, which is #, ! or %.
std::string_view without_comment(std::string_view line);

/// Whether a line's first cell is a number.
bool starts_with_number(std::string_view line);

/// Throws a ValueError if the first line of a file is XML or HTML.
void refuse_markup(std::string_view line);

}  // namespace tonks
