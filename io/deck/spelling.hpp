// Decks as people type them.
#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// A key or a choice with its British spellings turned into those of the schema.
std::string american(std::string word);

std::string advice_on_minus(std::string_view sign);

/// What to do about a line that is not TOML.
std::string advice_on_line(const std::string& line);

}  // namespace tonks
