#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "io/text/value_error.hpp"

namespace tonks {

/// The powers of metre, kilogram, second, ampere and kelvin.
using Dimension = std::array<int, 5>;

struct Unit {
  double factor = 1;  ///< the value of the unit in SI units
  Dimension dimension{};

  /// True for an energy and for a temperature, because a temperature T stands for the energy k_B·T.
  [[nodiscard]] bool is_energy() const;
};

/// Reads a product of powers, such as "cm^-3", "kV/m" or "m^-2 s^-1". Throws a ValueError.
Unit parse_unit(std::string_view text);

bool is_unit(std::string_view symbol);

/// The factor that converts a number in `unit` to SI units. `wanted` gives the required dimension. It is an
/// SI unit, or "eV" for an energy, which is converted to joules. Throws a ValueError if the dimensions
/// differ.
double conversion(std::string_view unit, std::string_view wanted);

/// The symbols that `parse_unit` knows, for the manual.
std::string describe_units();

}  // namespace tonks
