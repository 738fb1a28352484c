// Each enum that is visible to users has one table of names. Decks, messages and files all use this table.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tonks {

template <class Enum>
struct Named {
  Enum value;
  const char* name;
};

template <class Table, class Enum>
constexpr const char* name_in(const Table& table, Enum value) {
  for (const Named<Enum>& entry : table) {
    if (entry.value == value) return entry.name;
  }
  throw std::logic_error("a value of an enum has no name");
}

template <class Table>
auto value_in(const Table& table, std::string_view name) {
  for (const auto& entry : table) {
    if (entry.name == name) return entry.value;
  }
  throw std::logic_error("no value of the enum has the name " + std::string(name));
}

}  // namespace tonks
