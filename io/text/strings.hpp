// Words and numbers for messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tonks {

std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text, std::string_view letters = " \t");

/// Replaces each occurrence of each string of `all` with `by`.
std::string replaced(std::string text, std::initializer_list<std::string_view> all, std::string_view by);

/// Escapes control characters, so that a text from the user cannot control the terminal or break a line.
std::string printable(std::string_view text);

/// Quotes a word, unless a shell would read it as one plain word.
std::string for_shell(const std::string& word);

/// The restricted Damerau–Levenshtein distance, ignoring case. An insertion, a deletion, a substitution and a
/// swap of two adjacent letters each count as one edit.
int edit_distance(std::string_view from, std::string_view to);

/// The candidate with the smallest edit distance, or "" if there are no candidates.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// Whether `word` is probably a typing error for `meant`.
bool is_typo(std::string_view word, std::string_view meant);

/// "a, b or c".
std::string alternatives(const std::vector<std::string>& words);

std::vector<std::string> split(std::string_view text, char separator);

/// "12.3 MB".
std::string size_text(double bytes);

/// "0.52 s", "3 min 20 s" or "2 h 05 min".
std::string duration_text(double seconds);

/// "1,048,576".
std::string count_text(long long count);

}  // namespace tonks
