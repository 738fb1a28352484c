// Finds the units that the titles and the comments of a data file state.
#pragma once

#include <string>
#include <string_view>

#include "core/base/portable.hpp"

namespace tonks {

/// What the lines of a file say about the unit of one quantity.
struct StatedUnit {
  std::string other;      ///< a unit that Tonks does not read, as the file writes it; empty if there is none
  i64 line = 0;           ///< the line of `other`
  bool declared = false;  ///< `other` is given as the unit of a column, and is not only a word in a sentence
  bool has_expected = false;  ///< a line gives the unit that Tonks reads as the unit of a column

  /// Whether a sentence mentions another unit, and no line says which unit the column has.
  [[nodiscard]] bool is_doubtful() const { return !other.empty() && !declared && !has_expected; }
};

/// The units of a table of cross sections. Tonks reads eV and m².
struct CurveUnits {
  StatedUnit energy;
  StatedUnit area;
  StatedUnit rate;  ///< a unit such as m³/s, which shows that the table holds no cross sections

  void read(std::string_view text, i64 line);
};

/// Reads a line of a particle file. Tonks reads m and m/s.
void read_particle_units(std::string_view text, i64 line, StatedUnit& unit);

}  // namespace tonks
