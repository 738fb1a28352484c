#include "io/deck/reference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "io/deck/schema.hpp"
#include "io/deck/scope.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

std::string type_text(const Key& key) {
  constexpr std::array<const char*, 10> kTypes{"true or false",
                                               "integer",
                                               "real",
                                               "real of x y z",
                                               "real of x y z t",
                                               "real of energy",
                                               "real of energy and angle",
                                               "real of x y z vx vy vz",
                                               "choice",
                                               "text"};
  constexpr std::array<const char*, 6> kShapes{
      "", ", one per axis", ", three", ", one or three", ", one or a list", ", a list of lists"};
  return std::string(kTypes.at(static_cast<int>(key.type))) + kShapes.at(static_cast<int>(key.shape));
}

std::string default_text(const Key& key) {
  if (key.fallback.empty()) return key.otherwise.empty() ? "required" : std::string(key.otherwise);
  std::string text(key.fallback);
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

std::string range_text(const Key& key) {
  return key.type == Type::choice ? alternatives(split(key.choices, ' ')) : key.range.describe();
}

std::string wrap_lines(const std::string& text) {
  constexpr std::size_t kWidth = 92;
  std::string lines;
  std::string line;
  for (const std::string& word : split(text, ' ')) {
    if (!line.empty() && line.size() + word.size() >= kWidth) lines += "   " + std::exchange(line, "") + "\n";
    line += " " + word;
  }
  return lines + "   " + line + "\n";
}

std::array<std::pair<const char*, std::string>, 3> vocabulary() {
  return {{{"Units", describe_units()},
           {"Constants", fmt::format("`{}`", fmt::join(Scope::built_in_names(), " "))},
           {"Functions", fmt::format("`{}`", fmt::join(function_names(), " "))}}};
}

/// NAME matches any name. For example, "species.ions.mass" matches "species.NAME.mass".
bool matches(const Key& key, std::string_view prefix) {
  const std::vector<std::string> wanted = split(prefix, '.');
  const std::vector<std::string> parts = split(key.path, '.');
  if (wanted.size() > parts.size()) return false;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const bool last = i + 1 == wanted.size();
    if (parts[i] != "NAME" && (last ? !parts[i].starts_with(wanted[i]) : parts[i] != wanted[i])) return false;
  }
  return true;
}

}  // namespace

std::string reference_text(std::string_view prefix) {
  std::string text;
  for (const Key& key : all_keys()) {
    if (!matches(key, prefix)) continue;
    std::string facts = "type: " + type_text(key);
    if (!key.unit.empty()) facts += fmt::format("; unit: {}", key.unit);
    facts += "; default: " + default_text(key);
    if (!range_text(key).empty()) facts += "; range: " + range_text(key);
    text += fmt::format("{}\n{}{}\n", key.path, wrap_lines(std::string(key.help)), wrap_lines(facts));
  }
  if (text.empty()) {
    throw UsageError(fmt::format("no key starts with '{}'. The tables are {}.", printable(prefix),
                                 fmt::join(members_of(""), ", ")));
  }
  if (prefix.empty()) {
    for (const auto& [title, words] : vocabulary()) text += fmt::format("{}\n{}", title, wrap_lines(words));
  }
  std::erase(text, '`');
  return text;
}

std::string reference_markdown() {
  std::string text =
      "# Deck keys\n\n<!-- Written by `tonks keys --markdown`. Change io/deck/*_keys.cpp, not this page. "
      "-->\n\n"
      "[decks.md](decks.md) explains how values are written. `tonks keys [PREFIX]` prints the same in a "
      "terminal.\n";
  std::string_view table;
  for (const Key& key : all_keys()) {
    const std::size_t dot = key.path.rfind('.');
    if (key.path.substr(0, dot) != table) {
      table = key.path.substr(0, dot);
      text += fmt::format(
          "\n## `[{}]`\n\n| key | type | unit | default | range | meaning |\n"
          "| --- | --- | --- | --- | --- | --- |\n",
          table);
    }
    text += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", key.path.substr(dot + 1), type_text(key),
                        key.unit, default_text(key), range_text(key), key.help);
  }
  text += "\n## In formulas\n\n";
  for (const auto& [title, words] : vocabulary()) text += fmt::format("- {}: {}\n", title, words);
  return text;
}

}  // namespace tonks
