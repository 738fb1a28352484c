// The tables that declare the deck keys, and the definitions that they share.
#pragma once

#include <array>

#include "core/problem/problem.hpp"
#include "io/deck/schema.hpp"

namespace tonks {

std::span<const Key> physics_keys();
std::span<const Key> collision_keys();
std::span<const Key> data_keys();
std::span<const Key> study_keys();
std::span<const Key> output_keys();

inline constexpr Range kPositive{.low = 0, .above_low = true};
inline constexpr Range kNotNegative{.low = 0};
inline constexpr Range kCount{1, 1e15};

/// The names of one or more enum tables, separated by spaces.
template <const auto&... Tables>
constexpr auto kJoinedNames = [] {
  std::array<char, 200> text{};
  std::size_t length = 0;
  const auto add = [&](const auto& table) {
    for (const auto& entry : table) {
      if (length > 0) text.at(length++) = ' ';
      for (const char letter : std::string_view(entry.name)) text.at(length++) = letter;
    }
  };
  (add(Tables), ...);
  return text;
}();
template <const auto&... Tables>
constexpr std::string_view kChoices = kJoinedNames<Tables...>.data();

}  // namespace tonks
