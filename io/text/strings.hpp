// Words and numbers for messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tonks {

std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text, std::string_view letters = " \t");

/// With `by` in place of each of `all`.
std::string replaced(std::string text, std::initializer_list<std::string_view> all, std::string_view by);

/// With control characters spelt out, so that a user's text cannot steer a terminal or break a line.
std::string printable(std::string_view text);

/// In quotes, if a shell would read it as anything but one plain word.
std::string for_shell(const std::string& word);

/// The edits, letter case aside, that turn one word into the other. Swapping neighbours is one edit.
int edit_distance(std::string_view from, std::string_view to);

/// The candidate that is the fewest edits away, or "" if there is none.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// Whether `word` is likely a slip of the finger for `meant`.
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
