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
  double factor = 1;  ///< to SI
  Dimension dimension{};

  /// A temperature and an energy are one kind: kelvins stand for k_B·T.
  [[nodiscard]] bool is_energy() const;
};

/// Reads a product of powers, such as "cm^-3", "kV/m" or "m^-2 s^-1". Throws a ValueError.
Unit parse_unit(std::string_view text);

bool is_unit(std::string_view symbol);

/// What a number in `unit` is multiplied by to be in `wanted`, which is SI or, for an energy, "eV" and
/// then stands for joules. Throws a ValueError if the two are not of one kind.
double conversion(std::string_view unit, std::string_view wanted);

/// The symbols that `parse_unit` knows, for the manual.
std::string describe_units();

}  // namespace tonks
