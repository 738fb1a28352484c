#pragma once

#include "core/history_row.hpp"
#include "core/problem.hpp"
#include "io/output/table_file.hpp"

namespace tonks {

/// history.csv. Its numbers have the fewest digits that give the same double back.
class HistoryFile {
 public:
  HistoryFile(std::filesystem::path file, const Problem& problem, std::optional<i64> resumed);

  void add(const HistoryRow& row);
  [[nodiscard]] TableFile& table() { return table_; }

 private:
  const Problem& problem_;
  TableFile table_;
};

}  // namespace tonks
