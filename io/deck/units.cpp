#include "io/deck/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

#include "core/base/constants.hpp"
#include "io/deck/spelling.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr Dimension kEnergy{2, 1, -2, 0, 0};
constexpr Dimension kTemperature{0, 0, 0, 0, 1};
constexpr Dimension kMass{0, 1, 0, 0, 0};
constexpr Dimension kCharge{0, 0, 1, 1, 0};
constexpr Dimension kPressure{-1, 1, -2, 0, 0};
constexpr Dimension kFluxDensity{0, 1, -2, -1, 0};

struct Symbol {
  std::string_view name;
  Unit unit;
  bool takes_prefix = true;
};

constexpr auto kSymbols = std::to_array<Symbol>({
    {"m", {1, {1, 0, 0, 0, 0}}},
    {"g", {1e-3, kMass}},
    {"s", {1, {0, 0, 1, 0, 0}}},
    {"A", {1, {0, 0, 0, 1, 0}}},
    {"K", {1, kTemperature}},
    {"Hz", {1, {0, 0, -1, 0, 0}}},
    {"C", {1, kCharge}},
    {"V", {1, {2, 1, -3, -1, 0}}},
    {"T", {1, kFluxDensity}},
    {"G", {1e-4, kFluxDensity}},
    {"J", {1, kEnergy}},
    {"eV", {kElementaryCharge, kEnergy}},
    {"W", {1, {2, 1, -3, 0, 0}}},
    {"F", {1, {-2, -1, 4, 2, 0}}},
    {"H", {1, {2, 1, -2, -2, 0}}},
    {"Ohm", {1, {2, 1, -3, -2, 0}}},
    {"Ω", {1, {2, 1, -3, -2, 0}}},
    {"Pa", {1, kPressure}},
    {"bar", {1e5, kPressure}},
    {"Torr", {101325.0 / 760, kPressure}},
    {"rad", {1, {}}, false},
    {"mrad", {1e-3, {}}, false},
    {"deg", {kPi / 180, {}}, false},
    {"amu", {kAtomicMass, kMass}, false},
    {"u", {kAtomicMass, kMass}, false},
    {"m_e", {kElectronMass, kMass}, false},
    {"m_p", {kProtonMass, kMass}, false},
    {"q_e", {kElementaryCharge, kCharge}, false},
    {"c", {kSpeedOfLight, {1, 0, -1, 0, 0}}, false},
});

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, double>>({
    {"f", 1e-15},
    {"p", 1e-12},
    {"n", 1e-9},
    {"u", 1e-6},
    {"µ", 1e-6},
    {"μ", 1e-6},
    {"m", 1e-3},
    {"c", 1e-2},
    {"k", 1e3},
    {"M", 1e6},
    {"G", 1e9},
    {"T", 1e12},
});

std::optional<Unit> find_symbol(std::string_view name) {
  for (const Symbol& symbol : kSymbols) {
    if (name == symbol.name) return symbol.unit;
    if (!symbol.takes_prefix || !name.ends_with(symbol.name)) continue;
    for (const auto& [prefix, factor] : kPrefixes) {
      if (name.substr(0, name.size() - symbol.name.size()) == prefix) {
        return Unit{factor * symbol.unit.factor, symbol.unit.dimension};
      }
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_symbol(std::string_view name) {
  for (const Symbol& symbol : kSymbols) {
    for (const std::string prefix : {"", "k", "c"}) {
      const std::string known = prefix + std::string(symbol.name);
      if (is_unit(known) && lower_case(known) == lower_case(name)) {
        throw ValueError(fmt::format("'{}' is not a unit. Did you mean '{}'?", name, known));
      }
    }
  }
  throw ValueError(
      fmt::format("'{0}' is not a unit. To multiply, write '* {0}'; `tonks keys` lists the units.", name));
}

/// Removes the leading characters that `belongs` accepts from a text, and returns them.
template <class Belongs>
std::string_view take_while(std::string_view& text, Belongs belongs) {
  std::size_t length = 0;
  while (length < text.size() && belongs(static_cast<unsigned char>(text[length]))) ++length;
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

bool skip(std::string_view& text, char wanted) {
  take_while(text, [](int letter) { return std::isspace(letter) != 0; });
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<int> take_power(std::string_view& text) {
  if (!skip(text, '^')) return 1;
  const bool bracketed = skip(text, '(');
  int power = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), power);
  text.remove_prefix(end - text.data());
  if (error != std::errc{} || power < -9 || power > 9 || (bracketed && !skip(text, ')'))) return std::nullopt;
  return power;
}

/// Rewrites ** and superscripts as powers with ^.
std::string with_plain_powers(std::string_view text) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({{"**", "^"},
                                                                                        {"⁻¹", "^-1"},
                                                                                        {"⁻²", "^-2"},
                                                                                        {"⁻³", "^-3"},
                                                                                        {"²", "^2"},
                                                                                        {"³", "^3"},
                                                                                        {"·", " "},
                                                                                        {"\u2126", "Ω"}});
  if (text.find("−") != std::string_view::npos) throw ValueError(advice_on_minus("−"));
  std::string plain(text);
  for (const auto& [sign, by] : kSigns) plain = replaced(plain, {sign}, by);
  return plain;
}

}  // namespace

bool Unit::is_energy() const { return dimension == kEnergy || dimension == kTemperature; }

bool is_unit(std::string_view symbol) { return find_symbol(symbol).has_value(); }

Unit parse_unit(std::string_view text) {
  Unit unit;
  const std::string plain = with_plain_powers(text);
  std::string_view rest = std::string_view(plain).substr(plain.starts_with("1/") ? 1 : 0);
  while (true) {
    const int sign = skip(rest, '/') ? -1 : 1;
    const bool joined = sign < 0 || skip(rest, '*');
    take_while(rest, [](int letter) { return std::isspace(letter) != 0; });
    if (rest.empty() && !joined) return unit;
    const std::string_view name = take_while(
        rest, [](int letter) { return std::isalpha(letter) != 0 || letter == '_' || letter >= 0x80; });
    const std::optional<Unit> symbol = find_symbol(name);
    if (!name.empty() && !symbol) refuse_symbol(name);
    const std::optional<int> power = take_power(rest);
    if (!symbol || !power) {
      throw ValueError(fmt::format(
          "'{}' is not a unit. A value has one unit at most, at its end, written like cm^-3 or V/m.", text));
    }
    unit.factor *= std::pow(symbol->factor, sign * *power);
    for (std::size_t i = 0; i < unit.dimension.size(); ++i)
      unit.dimension[i] += sign * *power * symbol->dimension[i];
  }
}

double conversion(std::string_view unit, std::string_view wanted) {
  const Unit given = parse_unit(unit);
  const Unit target = parse_unit(wanted);
  if (given.dimension == kTemperature && target.is_energy()) return given.factor * kBoltzmann;
  if (given.dimension == target.dimension) return given.factor;
  if (wanted.empty()) throw ValueError(fmt::format("this is a plain number. Remove the unit '{}'.", unit));
  throw ValueError(fmt::format("'{}' is the wrong kind of unit. Use one like {}.", unit,
                               target.is_energy() ? "eV or K" : wanted));
}

std::string describe_units() {
  std::array<std::vector<std::string_view>, 2> symbols;
  for (const Symbol& symbol : kSymbols) symbols[symbol.takes_prefix ? 0 : 1].push_back(symbol.name);
  return fmt::format("`{}`, each with the prefixes `f p n u µ m c k M G T`, and `{}`",
                     fmt::join(symbols[0], " "), fmt::join(symbols[1], " "));
}

}  // namespace tonks
