// Reads tables of numbers in the forms that editors, spreadsheets and Fortran programs write.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// A cell or a line for a message. A long text is truncated.
std::string shown(std::string_view text);

/// The lines of a text in any encoding that `as_utf8` supports. A line ends with LF, CRLF or CR.
class Lines {
 public:
  /// The text must outlive this object.
  explicit Lines(std::string_view text);
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  /// The next line, without leading and trailing blanks. Throws a ValueError for binary data.
  std::optional<std::string_view> next();
  /// The number of the last line that was read, counted from 1. At the end of the text, it is one higher.
  [[nodiscard]] i64 number() const { return number_; }

 private:
  std::string converted_;
  std::string_view rest_;
  i64 number_ = 0;
};

using Cells = std::vector<std::string_view>;

/// Guesses the separator: ';', '\t', ',' or ' '. The space stands for any sequence of blanks. A comma between
/// digits has the lowest priority, because it may be a decimal comma.
char separator_of(std::string_view line);

/// Splits a line into cells, without their blanks and quotes. Empty cells at the end of the line are omitted.
void split_cells(std::string_view line, char separator, Cells& cells);

/// Throws a ValueError if the numbers of a row have both commas and points. One mark may be a thousands
/// separator.
void refuse_mixed_marks(const Cells& cells);

/// Parses a finite number. Accepts a decimal comma, a Unicode minus sign and a Fortran exponent.
std::optional<double> parse_number(std::string_view cell);

/// Reads a table that a run has written, one row at a time. A spreadsheet may have saved the table since.
class CsvReader {
 public:
  /// A file that cannot be opened has no header and no rows.
  explicit CsvReader(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// The cells are valid until the next call. Returns false at the end. A last line without a line ending is
  /// incomplete, and is ignored.
  bool next(Cells& cells);

 private:
  std::ifstream stream_;
  std::string line_;
  std::vector<std::string> header_;
};

}  // namespace tonks
