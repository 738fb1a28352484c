// Tables of numbers as editors, spreadsheets and Fortran programs save them.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// A cell or a line for a message, cut short if it is long.
std::string shown(std::string_view text);

/// The lines of a text in any encoding that `as_utf8` knows. LF, CRLF and CR each end one.
class Lines {
 public:
  /// The text must outlive this.
  explicit Lines(std::string_view text);
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  /// Without the blanks at its ends. Throws a ValueError if it is not text.
  std::optional<std::string_view> next();
  /// That of the last line, from 1; at the end, one more.
  [[nodiscard]] i64 number() const { return number_; }

 private:
  std::string converted_;
  std::string_view rest_;
  i64 number_ = 0;
};

using Cells = std::vector<std::string_view>;

/// ';', '\t', ',' or ' ', which stands for any run of blanks. A comma comes last, as it may be a decimal one.
char separator_of(std::string_view line);

/// Without their blanks and quotes. Empty cells at the end of the line are left out.
void split_cells(std::string_view line, char separator, Cells& cells);

/// Throws a ValueError for a row of numbers with both decimal marks, one of which may part thousands.
void refuse_mixed_marks(const Cells& cells);

/// A finite number, which may have a decimal comma, a Unicode minus or Fortran's exponent.
std::optional<double> parse_number(std::string_view cell);

/// Reads a table that a run has written, one row at a time. A spreadsheet may have saved the table since.
class CsvReader {
 public:
  /// A file that cannot be opened has no header and no rows.
  explicit CsvReader(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// The cells are valid until the next call. Returns false at the end. A last line without its line end was
  /// cut off, and does not count.
  bool next(Cells& cells);

 private:
  std::ifstream stream_;
  std::string line_;
  std::vector<std::string> header_;
};

}  // namespace tonks
