#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/text/csv.hpp"

namespace tonks {

/// A CSV file whose rows start with their step, and which grows by whole rows.
class TableFile {
 public:
  /// A run that is `resumed` at a step keeps the rows before it, and shows each to `use`. If the columns have
  /// changed, new ones are nan in those rows, and the old file is kept, as is one with lines that are no
  /// rows, under the name that `former` gives.
  TableFile(std::filesystem::path file, const std::string& header, std::optional<i64> resumed,
            const std::function<void(const Cells&)>& use = {});

  static std::filesystem::path former(const std::filesystem::path& file, i64 step);

  /// Without the end of its line.
  void add(const std::string& row) {
    pending_.append(row) += '\n';
    ++rows_;
  }
  [[nodiscard]] i64 rows() const { return rows_; }
  /// Throws if the file is gone, or another has taken its place.
  void require_in_place() const;
  void flush();
  void sync();

 private:
  std::filesystem::path file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  i64 rows_ = 0;
  std::string pending_;
};

}  // namespace tonks
