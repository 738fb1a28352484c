#include "io/text/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "io/text/encoding.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {

std::string shown(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  while (length < text.size() && length > 0 && (text[length] & 0xc0) == 0x80)
    --length;  // do not cut inside a UTF-8 character
  return std::string(text.substr(0, length)) + (length < text.size() ? "…" : "");
}

Lines::Lines(std::string_view text) : rest_(text) {
  // A particle file can have gigabytes of ASCII, which needs no conversion and no copy.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte > 0 && byte < 0x80; })) return;
  converted_ = with_plain_spaces(as_utf8(text));
  rest_ = converted_;
}

std::optional<std::string_view> Lines::next() {
  ++number_;
  if (rest_.empty()) return std::nullopt;
  const auto* end = std::find_if(rest_.begin(), rest_.end(),
                                 [](char letter) { return letter == '\n' || letter == '\r' || letter == 0; });
  const std::string_view line(rest_.begin(), end);
  rest_.remove_prefix(line.size());
  if (rest_.starts_with('\0')) throw ValueError("this is not plain text. Save it as text or CSV, in UTF-8.");
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  return trim(line);
}

char separator_of(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ';';
  for (const std::string_view sign : {", ", " ,", ",\t", "\t,", "\",", ",\""}) {
    if (line.find(sign) != std::string_view::npos) return ',';
  }
  if (line.find('\t') != std::string_view::npos) return '\t';
  if (line.find(' ') == std::string_view::npos) return ',';
  // Blanks separate numbers. In a header with commas and units in brackets, blanks only separate words.
  const bool words = line.find_first_of("([") != std::string_view::npos;
  return words && line.find(',') != std::string_view::npos ? ',' : ' ';
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool blanks = separator == ' ' || separator == '\t';
  bool quoted = false;
  for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
    if (end < line.size()) {
      quoted = quoted != (line[end] == '"');
      if (quoted || (line[end] != separator && (separator != ' ' || line[end] != '\t'))) continue;
    }
    const std::string_view cell = trim(line.substr(start, end - start), " \t\"");
    if (!blanks || !cell.empty()) cells.push_back(cell);
    start = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

void refuse_mixed_marks(const Cells& cells) {
  const auto has = [&](char mark) {
    return std::any_of(cells.begin(), cells.end(),
                       [=](std::string_view cell) { return cell.find(mark) != std::string_view::npos; });
  };
  if (has(',') && has('.'))
    throw ValueError(
        "the numbers have both commas and points. Use one decimal mark, and none between thousands.");
}

std::optional<double> parse_number(std::string_view cell) {
  std::array<char, 400> digits;
  std::size_t length = 0;
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  if (cell.size() >= digits.size() / 2) return std::nullopt;
  for (constexpr std::string_view kMinus = "−"; !cell.empty();) {
    const bool minus = cell.starts_with(kMinus);
    const char letter = minus ? '-' : cell[0];
    cell.remove_prefix(minus ? kMinus.size() : 1);
    // Fortran omits the letter E before a three-digit exponent.
    const bool after_digit = length > 0 && digits[length - 1] >= '0' && digits[length - 1] <= '9';
    if ((letter == '-' || letter == '+') && after_digit && cell.size() == 3 &&
        std::count(digits.begin(), digits.begin() + length, '.') > 0)
      digits[length++] = 'e';
    digits[length++] = letter == ',' ? '.' : letter == 'D' || letter == 'd' ? 'e' : letter;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + length, value);
  if (error != std::errc() || end != digits.data() + length || !std::isfinite(value)) return std::nullopt;
  return value;
}

CsvReader::CsvReader(const std::filesystem::path& file) : stream_(file, std::ios::binary) {
  if (Cells names; next(names)) {
    for (const std::string_view name : names) header_.emplace_back(trim(as_utf8(name), "\""));
  }
}

bool CsvReader::next(Cells& cells) {
  if (!std::getline(stream_, line_) || stream_.eof()) return false;
  split_cells(trim(line_, "\r"), ',', cells);
  return true;
}

}  // namespace tonks
