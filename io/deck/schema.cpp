#include "io/deck/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/deck/key_tables.hpp"

namespace tonks {

std::string Range::describe() const {
  const auto number = [](double value) { return fmt::format("{:.10g}", value); };
  if (std::isinf(low)) return "";
  if (std::isinf(high)) return above_low ? "above " + number(low) : number(low) + " or more";
  return (above_low ? "above " + number(low) + ", up" : number(low)) + " to " + number(high);
}

std::span<const Key> all_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> all;
    for (const std::span<const Key> part :
         {physics_keys(), collision_keys(), data_keys(), study_keys(), output_keys()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }();
  return keys;
}

const Key* find_key(std::string_view pattern) {
  for (const Key& key : all_keys()) {
    if (key.path == pattern) return &key;
  }
  return nullptr;
}

std::vector<std::string> members_of(std::string_view pattern) {
  const std::string prefix = join_path(pattern, "");
  std::vector<std::string> members;
  for (const Key& key : all_keys()) {
    if (!key.path.starts_with(prefix)) continue;
    const std::string_view rest = key.path.substr(prefix.size());
    const std::string member(rest.substr(0, rest.find('.')));
    if (std::find(members.begin(), members.end(), member) == members.end()) members.push_back(member);
  }
  return members;
}

std::string join_path(std::string_view table, std::string_view member) {
  return table.empty() ? std::string(member) : fmt::format("{}.{}", table, member);
}

}  // namespace tonks
