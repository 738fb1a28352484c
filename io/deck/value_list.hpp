#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tonks {

/// The argument KEY=[A, B, …] of a sweep.
struct ValueList {
  std::string key;
  std::vector<std::string> values;  ///< each as the VALUE of an override
};

/// The values are TOML. As in an override, a formula or a name needs no quotes. Throws a UsageError.
ValueList parse_value_list(const std::string& text);

/// The number in SI units that the VALUE of an override stands for, if it is a number with or without a unit.
/// An energy is in eV.
std::optional<double> plain_number(const std::string& value);

/// If so, the plain numbers of the list cannot be compared.
bool mixes_kelvin_and_energy(const ValueList& list);

}  // namespace tonks
