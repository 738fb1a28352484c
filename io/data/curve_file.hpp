#pragma once

#include <string_view>

#include "core/problem/collisions.hpp"

namespace tonks {

struct CurveFile {
  Curve curve;
  std::string other_area_unit;  ///< if the lines above the numbers name one but m²
};

/// Two columns, energy and cross section, in that order unless a header says otherwise. Throws a ValueError
/// that starts with the number of the line.
CurveFile parse_curve_file(std::string_view text);

/// Adds a line's two numbers to a curve. Throws a ValueError.
void add_row(Curve& curve, std::string_view line, bool swapped = false);

/// Whether a line's first cell is a number.
bool starts_with_number(std::string_view line);

/// Throws a ValueError for a file's first line if that is markup.
void refuse_markup(std::string_view line);

}  // namespace tonks
