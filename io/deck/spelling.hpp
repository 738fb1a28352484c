// Handles alternative spellings and common typing errors in decks.
#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// Converts the British spellings in a key or a choice to the spellings of the schema.
std::string american(std::string word);

std::string advice_on_minus(std::string_view sign);

/// Advice on how to correct a line that is not valid TOML.
std::string advice_on_line(const std::string& line);

}  // namespace tonks
