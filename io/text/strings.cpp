#include "io/text/strings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <cmath>
#include <numeric>

namespace tonks {
namespace {

/// Several edits that change the first letter make another word, such as "inelastic" or "detachment".
bool is_close(std::string_view word, std::string_view meant) {
  const int edits = edit_distance(word, meant);
  const int most = meant.size() < 6 ? 1 : meant.size() < 11 ? 2 : 3;
  return edits <= 1 || (edits <= most && lower_case(word.substr(0, 1)) == lower_case(meant.substr(0, 1)));
}

}  // namespace

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string_view trim(std::string_view text, std::string_view letters) {
  return boost::trim_copy_if(text,
                             [=](char letter) { return letters.find(letter) != std::string_view::npos; });
}

std::string replaced(std::string text, std::initializer_list<std::string_view> all, std::string_view by) {
  for (const std::string_view one : all) boost::replace_all(text, one, by);
  return text;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    result += code < 0x20 || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return result;
}

int edit_distance(std::string_view from, std::string_view to) {
  const std::string a = lower_case(from);
  const std::string b = lower_case(to);
  std::array<std::vector<int>, 3> rows;  // the current row of the distance matrix, and the two previous rows
  rows.fill(std::vector<int>(b.size() + 1));
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::rotate(rows.rbegin(), rows.rbegin() + 1, rows.rend());
    rows[0][0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      int& best = rows[0][j];
      best = std::min({rows[1][j] + 1, rows[0][j - 1] + 1, rows[1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = std::min(best, rows[2][j - 2] + 1);
    }
  }
  return rows[0].back();
}

std::string for_shell(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=./:,").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  if (word.find_first_of("\"$`\\!") == std::string::npos) return '"' + word + '"';
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const auto best = std::min_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
  return best == candidates.end() ? "" : *best;
}

bool is_typo(std::string_view word, std::string_view meant) {
  if (word.empty() || meant.empty() || !is_close(word, meant)) return false;
  // "collision_rate" is not "collision_rule", and "external_H" is not "external_E".
  const std::vector<std::string> parts = split(lower_case(word), '_');
  const std::vector<std::string> meant_parts = split(lower_case(meant), '_');
  return parts.size() == 1 || parts.size() != meant_parts.size() ||
         std::equal(parts.begin(), parts.end(), meant_parts.begin(), [](const auto& part, const auto& other) {
           return part == other || (part.size() + other.size() > 2 && is_close(part, other));
         });
}

std::string alternatives(const std::vector<std::string>& words) {
  if (words.size() < 2) return words.empty() ? "" : words.front();
  return fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, [=](char letter) { return letter == separator; });
}

std::string size_text(double bytes) {
  constexpr std::array<const char*, 6> kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string duration_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string count_text(long long count) { return fmt::format("{}", fmt::group_digits(count)); }

}  // namespace tonks
