// Decks as people type them.
#pragma once

#include <string>

namespace tonks {

/// A key or a choice with its British spellings turned into those of the schema.
std::string american(std::string word);

/// What to do about a line that is not TOML.
std::string advice_on_line(const std::string& line);

}  // namespace tonks
