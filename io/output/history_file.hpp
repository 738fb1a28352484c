#pragma once

#include "core/problem/history.hpp"
#include "io/output/table_file.hpp"

namespace tonks {

class HistoryFile {
 public:
  /// See TableFile.
  HistoryFile(std::filesystem::path file, const Problem& problem, std::optional<i64> resumed);

  void add(const HistoryRow& row);
  [[nodiscard]] TableFile& table() { return table_; }

 private:
  std::vector<HistoryColumn> columns_;
  TableFile table_;
};

}  // namespace tonks
