#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/csv.hpp"

namespace tonks {

/// A column that an older file may lack, and that is a multiple of another column.
struct DerivedColumn {
  std::string name;
  std::string from;
  double factor;
};

/// A CSV file whose first column is the step. Only complete rows are appended.
class TableFile {
 public:
  /// A run that is `resumed` at a step keeps the rows before this step, and passes each row to `use`. If the
  /// columns have changed, the new columns are nan in these rows. A copy of the old file is kept under the
  /// name from `backup_path` if the columns have changed, or if the file has lines that are not rows.
  /// `first_dropped` is an earlier step from which the rows are discarded. A missing `derived` column is
  /// computed, and does not count as a change.
  TableFile(std::filesystem::path file, const std::string& header, std::optional<i64> resumed,
            const std::function<void(const Cells&)>& use = {}, std::optional<i64> first_dropped = {},
            const std::vector<DerivedColumn>& derived = {});

  static std::filesystem::path backup_path(const std::filesystem::path& file, i64 step);

  /// Writes each number with the digits that restore it.
  void add(std::span<const double> row);
  /// `row` has no line ending.
  void add(const std::string& row) {
    pending_.append(row) += '\n';
    ++rows_;
  }
  [[nodiscard]] i64 rows() const { return rows_; }
  /// Throws if the file has been removed or replaced.
  void require_in_place() const;
  void flush();
  /// Waits until all rows are on the disk.
  void sync();
  /// Closes the file after a `sync`. No row may be added afterwards.
  void close();

 private:
  std::filesystem::path file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  i64 rows_ = 0;
  std::string pending_;
};

/// The header of a table whose columns have the member `name`.
template <class Column>
std::string header_of(const std::vector<Column>& columns) {
  std::string header;
  for (const Column& column : columns) header.append(header.empty() ? "" : ",") += column.name;
  return header;
}

}  // namespace tonks
