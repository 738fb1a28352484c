#include "core/problem/findings.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace tonks {

bool is_within(const std::string& key, const std::string& table) {
  return key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.');
}

void Findings::error(const std::string& key, const std::string& message) {
  mark_invalid(key);
  all_.push_back({true, key, message});
}

void Findings::warn(const std::string& key, const std::string& message) {
  all_.push_back({false, key, message});
}

void Findings::require(bool condition, const std::string& key, const std::string& message) {
  if (!condition && is_valid(key)) error(key, message);
}

bool Findings::is_valid(const std::string& key) const {
  return std::ranges::none_of(
      invalid_, [&](const std::string& fault) { return is_within(fault, key) || is_within(key, fault); });
}

bool Findings::are_valid(std::initializer_list<std::string> keys) const {
  return std::ranges::all_of(keys, [this](const std::string& key) { return is_valid(key); });
}

void Findings::raise_errors() const {
  if (!has_errors()) return;
  std::string report = "the problem cannot run";
  for (const Finding& finding : all_) {
    if (finding.is_error) report += "\n" + finding.text();
  }
  throw UsageError(report);
}

}  // namespace tonks
