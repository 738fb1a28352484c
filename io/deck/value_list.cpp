#include "io/deck/value_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "io/deck/quantity.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// Splits at the commas that are outside all brackets and quotes.
std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == ',' && depth == 0) {
      items.emplace_back();
      continue;
    } else {
      depth += static_cast<int>(std::ranges::count("([{", letter) - std::ranges::count(")]}", letter));
    }
    items.back() += letter;
  }
  for (std::string& item : items) item = std::string(trim(item, " \t\r\n"));
  if (items.back().empty()) items.pop_back();
  return items;
}

}  // namespace

ValueList parse_value_list(const std::string& text) {
  const auto refuse = [&](const std::string& cause) {
    return UsageError(printable(fmt::format("--vary {}: {}", text, cause)));
  };
  const std::size_t equals = text.find('=');
  const std::string_view list =
      equals == std::string::npos ? "" : trim(std::string_view(text).substr(equals + 1));
  if (!list.starts_with('[') || !list.ends_with(']'))
    throw refuse("write it as 'KEY=[A, B, …]' in quotes, such as 'constants.V=[100, 200]'.");
  ValueList found{std::string(trim(text.substr(0, equals))), split_list(list.substr(1, list.size() - 2))};
  if (found.values.empty() || std::ranges::count(found.values, "") > 0) throw refuse("a value is missing.");
  for (const std::string& value : found.values) {
    if (std::ranges::count(found.values, value) > 1) throw refuse(fmt::format("{} is given twice.", value));
  }
  return found;
}

std::optional<double> plain_number(const std::string& value) try {
  const QuantityText text = split_quantity(trim(value, "\"' "));
  if (!text.names.empty() || !text.columns.empty()) return std::nullopt;
  const Unit unit = parse_unit(text.unit);
  const Unit electronvolt = parse_unit("eV");
  return compile_formula(
      text, {}, {}, unit.factor / (unit.dimension == electronvolt.dimension ? electronvolt.factor : 1))({});
} catch (const ValueError&) {
  return std::nullopt;
}

bool mixes_kelvin_and_energy(const ValueList& list) {
  const auto has = [&](const char* unit) {
    return std::ranges::any_of(list.values, [&](const std::string& value) {
      return plain_number(value) &&
             parse_unit(split_quantity(trim(value, "\"' ")).unit).dimension == parse_unit(unit).dimension;
    });
  };
  return has("K") && has("eV");
}

}  // namespace tonks
