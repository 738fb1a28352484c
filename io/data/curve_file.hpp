#pragma once

#include <string_view>

#include "core/problem/collisions.hpp"

namespace tonks {

struct CurveFile {
  Curve curve;
  std::string other_area_unit;  ///< a unit of area other than m², if the header names one
};

/// Parses two columns: the energy and then the cross section, unless a header gives the opposite order.
/// Throws a ValueError whose message starts with the line number.
CurveFile parse_curve_file(std::string_view text);

/// Appends the two numbers of a line to a curve. Throws a ValueError.
void add_row(Curve& curve, std::string_view line, bool swapped = false);

/// Whether a line's first cell is a number.
bool starts_with_number(std::string_view line);

/// Throws a ValueError if the first line of a file is XML or HTML.
void refuse_markup(std::string_view line);

}  // namespace tonks
