#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "io/deck/parts.hpp"

namespace tonks {
namespace {

std::string value_text(const toml::node& node) {
  if (const toml::array* list = node.as_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *list) items.push_back(value_text(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  // Write the shortest digits that reproduce the number. toml++ would write 17 digits.
  if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

void write_table(const Document& document, const toml::table& table, const std::string& path,
                 const std::string& pattern, std::string& text) {
  std::vector<std::string> names = members_of(pattern);
  const bool named = names.front() == "NAME";
  if (named) names = document.names_in(table, path);
  std::erase_if(names, [&](const std::string& name) { return !table.contains(name); });
  const auto tables = std::stable_partition(names.begin(), names.end(),
                                            [&](const std::string& name) { return !table[name].is_table(); });

  if (tables != names.begin()) text += fmt::format("\n[{}]\n", path);
  for (auto name = names.begin(); name != tables; ++name) {
    text += fmt::format("{} = {}\n", *name, value_text(*table.get(*name)));
  }
  for (auto name = tables; name != names.end(); ++name) {
    write_table(document, *table[*name].as_table(), join_path(path, *name),
                join_path(pattern, named ? "NAME" : *name), text);
  }
}

std::string meaning_of(const Reading& reading, const toml::node& node) {
  std::string text;
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) text.append(text.empty() ? "" : ", ") += meaning_of(reading, item);
    return text;
  }
  return reading.canonical_values.contains(&node) ? reading.canonical_values.at(&node) : value_text(node);
}

void add_meanings(const Reading& reading, const toml::table& table, const std::string& path,
                  std::map<std::string, std::string>& all) {
  for (const auto& [key, node] : table) {
    const std::string member = join_path(path, key.str());
    if (!node.is_table()) {
      all[member] = meaning_of(reading, node);
      continue;
    }
    add_meanings(reading, *node.as_table(), member, all);
    const bool ordered =
        (path.empty() && members_of(member).front() == "NAME" && member != "boundary") || key == "process";
    if (ordered && !node.as_table()->empty())
      all[member] = fmt::format("{}", fmt::join(reading.document.names_in(*node.as_table(), member), " "));
  }
}

}  // namespace

std::map<std::string, std::string> list_meanings(const Reading& reading) {
  std::map<std::string, std::string> all;
  add_meanings(reading, reading.document.root(), "", all);
  return all;
}

std::string write_resolved(Document& document) {
  std::string text = "# The deck as it was run, with its overrides and the defaults that apply.\n";
  write_table(document, document.root(), "", "", text);
  return text;
}

}  // namespace tonks
