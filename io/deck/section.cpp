#include "io/deck/section.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tonks {

std::string Section::pattern_of(const std::string& key) const {
  return join_path(pattern_, members_of(pattern_).front() == "NAME" ? "NAME" : key);
}

std::string Section::path_of(const std::string& key) const {
  return key.empty() ? path_ : join_path(path_, key);
}

bool Section::is_valid(const std::string& key) const { return reading_->document.is_valid(path_of(key)); }

Entry Section::operator[](const std::string& key) const {
  const Key* declaration = find_key(pattern_of(key));
  if (declaration == nullptr) throw std::logic_error("the key " + path_of(key) + " is not declared");
  if (!has(key) && !declaration->fallback.empty()) {
    table_->insert(key, std::move(*parse_value(declaration->fallback).get("value")));
  }
  if (!has(key) && is_valid(key)) {
    reading_->document.error(path_of(key), fmt::format("missing key '{}'. Add it under [{}]. {}",
                                                       path_of(key), path_, declaration->help));
  }
  return {*reading_, *declaration, path_of(key), table_->get(key)};
}

Entry Section::value_or(const std::string& key, const std::string& fallback) const {
  table_->insert(key, std::move(*parse_value(fallback).get("value")));
  return (*this)[key];
}

Section Section::table(const std::string& key) const {
  Section inner = *this;
  inner.table_ = table_->emplace<toml::table>(key).first->second.as_table();
  inner.path_ = path_of(key);
  inner.pattern_ = pattern_of(key);
  return inner;
}

std::vector<std::string> Section::names_in(const std::string& key) const {
  if (!has(key)) return {};
  return reading_->document.names_in(*table_->get(key)->as_table(), path_of(key));
}

std::vector<Section> Section::tables_in(const std::string& key) const {
  std::vector<Section> tables;
  for (const std::string& name : names_in(key)) tables.push_back(table(key).table(name));
  return tables;
}

void Section::drop_if_overridden(const std::string& key, const std::string& to) const {
  const Document& document = reading_->document;
  if (!has(key) || !has(to) || !document.is_overridden(path_of(to)) || document.is_overridden(path_of(key)))
    return;
  const std::size_t dot = key.rfind('.');
  (dot == std::string::npos ? table_ : table_->at_path(key.substr(0, dot)).as_table())
      ->erase(key.substr(dot + 1));
}

std::string Section::either(const std::string& first, const std::string& second) const {
  drop_if_overridden(first, second);
  drop_if_overridden(second, first);
  if (has(first) != has(second)) return has(first) ? first : second;
  if (has(first)) {
    fail(second, fmt::format("'{}' is given too. Keep one of the two.", first));
  } else if (is_valid(first)) {
    reading_->document.error(path_of(first), fmt::format("missing key '{}'. Add it, or '{}', under [{}].",
                                                         path_of(first), second, path_));
  }
  return "";
}

void Section::forbid(std::initializer_list<const char*> keys, const std::string& because) const {
  for (const char* key : keys) {
    if (has(key) && is_valid(key))
      fail(key, fmt::format("this has no effect, because {}. Remove it.", because));
  }
}

void Section::exclude(const std::string& cause, std::initializer_list<const char*> keys,
                      const std::string& because) const {
  for (const char* key : keys) drop_if_overridden(key, cause);
  forbid(keys, because);
}

void Section::fail(const std::string& key, const std::string& message) const {
  reading_->document.error(path_of(key), fmt::format("{}: {}", path_of(key), message));
}

void Section::warn(const std::string& key, const std::string& message) const {
  reading_->document.warn(path_of(key), fmt::format("{}: {}", path_of(key), message));
}

}  // namespace tonks
