// Handles alternative spellings and common typing errors in decks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tonks {

/// Converts the British spellings in a key or a choice to the spellings of the schema.
std::string american(std::string word);

/// The candidate of which `word` is probably a misspelling, or "". The name of a feature that Tonks lacks is
/// never a misspelling.
std::string misspelled_name(std::string_view word, const std::vector<std::string>& candidates);

/// "Did you mean …?" if `word` is a misspelling, an abbreviation or the plural of a candidate. Otherwise
/// returns `otherwise`.
std::string suggestion_or(std::string_view word, const std::vector<std::string>& candidates,
                          const std::string& otherwise);

/// "Tonks does not have this feature. " if `word` is the usual name of such a feature, or else "".
std::string advice_on_missing_feature(std::string_view word);

std::string advice_on_minus(std::string_view sign);

/// Advice on how to correct a line that is not valid TOML.
std::string advice_on_line(const std::string& line);

}  // namespace tonks
