#include "io/deck/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "io/text/csv.hpp"
#include "io/text/encoding.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

bool is_missing_feature(std::string_view word) {
  constexpr std::string_view kFeatures =
      " conductivity electromagnetic permeability photoionization photon photons ";
  return kFeatures.find(" " + lower_case(word) + " ") != std::string_view::npos;
}

bool is_form_of(const std::string& word, const std::string& name) {
  const bool plural =
      word == name + "es" || (name.ends_with('y') && word == name.substr(0, name.size() - 1) + "ies");
  return plural || (word.size() >= 3 && name.starts_with(word));
}

bool is_digit_at(const std::string& text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

/// Puts a digit on both sides of each decimal point. Outside a list, also replaces decimal commas by points.
std::string with_plain_numbers(std::string value) {
  const bool list = value.starts_with('[') || value.starts_with('{');
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == ',' && !list && is_digit_at(value, at - 1) && is_digit_at(value, at + 1))
      value[at] = '.';
    if (value[at] != '.' || is_digit_at(value, at - 1) == is_digit_at(value, at + 1)) continue;
    value.insert(is_digit_at(value, at + 1) ? at : at + 1, 1, '0');
  }
  return value;
}

/// Puts quotes around each entry that is neither a number nor a Boolean value.
std::string quoted_entries(const std::string& value) {
  const auto quoted = [](std::string_view entry) {
    const bool plain = parse_number(entry) || entry == "true" || entry == "false" ||
                       entry.find_first_of("\"'") != std::string_view::npos;
    return fmt::format(fmt::runtime(plain ? "{}" : "\"{}\""),
                       entry == "True" || entry == "False" ? lower_case(entry) : std::string(entry));
  };
  if (value == "True" || value == "False") return lower_case(value);
  if (!value.starts_with('[')) return value.starts_with('{') ? value : quoted(value);
  if (!value.ends_with(']') || value.find('[', 1) != std::string::npos) return value;
  std::vector<std::string> entries;
  int depth = 0;
  for (std::size_t start = 1, at = 1; at < value.size(); ++at) {
    depth += value[at] == '(' ? 1 : value[at] == ')' ? -1 : 0;
    if (at + 1 < value.size() && (value[at] != ',' || depth > 0)) continue;
    entries.push_back(quoted(trim(std::string_view(value).substr(start, at - start))));
    start = at + 1;
  }
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

std::string american(std::string word) {
  return replaced(replaced(replaced(std::move(word), {"centre"}, "center"), {"neutralising"}, "neutralizing"),
                  {"ionisation"}, "ionization");
}

std::string misspelled_name(std::string_view word, const std::vector<std::string>& candidates) {
  std::vector<std::string> close = candidates;
  std::erase_if(close, [&](const std::string& name) { return !is_typo(word, name); });
  return is_missing_feature(word) ? "" : nearest(word, close);
}

std::string suggestion_or(std::string_view word, const std::vector<std::string>& candidates,
                          const std::string& otherwise) {
  std::string meant = misspelled_name(word, candidates);
  if (meant.empty()) {
    std::vector<std::string> forms = candidates;
    std::erase_if(forms,
                  [&](const std::string& name) { return !is_form_of(lower_case(word), lower_case(name)); });
    meant = nearest(word, forms);
  }
  return meant.empty() ? otherwise : fmt::format("Did you mean '{}'?", meant);
}

std::string advice_on_missing_feature(std::string_view word) {
  return is_missing_feature(word) ? "Tonks does not have this feature. " : "";
}

std::string advice_on_minus(std::string_view sign) {
  return fmt::format("'{}' is a typesetter's minus. Write the plain hyphen, '-'.", sign);
}

std::string advice_on_line(const std::string& line) {
  if (const std::string code = line.substr(0, line.find('#')); with_plain_spaces(code) != code) {
    return fmt::format(
        "The line has a no-break space or another invisible character. Replace it with a plain space. "
        "Write:\n"
        "    {}",
        printable(trim(with_plain_spaces(code))));
  }
  const std::size_t equals = line.find('=');
  if (equals != std::string::npos) {
    const std::string given(
        trim(std::string_view(line).substr(equals + 1, line.find('#', equals) - equals - 1)));
    const std::string straight = replaced(given, {"“", "”", "„", "‘", "’"}, "\"");
    const std::string minus = replaced(straight, {"−", "–"}, "-");
    const std::string numbers =
        minus.find_first_of("\"'") == std::string::npos ? with_plain_numbers(minus) : minus;
    const std::string mended = given.empty() ? given : quoted_entries(numbers);
    const char* cause = straight != given  ? "Quotes must be straight ones"
                        : minus != given   ? "A minus sign must be the plain hyphen"
                        : numbers != given ? "A number has a decimal point, with a digit on each side"
                                           : "Formulas, values with units and choices go in double quotes";
    if (mended != given)
      return fmt::format("{}. Write:\n    {} = {}", cause,
                         printable(trim(std::string_view(line).substr(0, equals))), printable(mended));
  }
  return "Formulas, values with units and choices go in double quotes: size = [\"6.7 cm\"].";
}

}  // namespace tonks
