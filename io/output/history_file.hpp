#pragma once

#include <filesystem>
#include <fstream>

#include "core/history_row.hpp"
#include "core/problem.hpp"

namespace tonks {

/// history.csv. Its numbers have the fewest digits that give the same double back.
class HistoryFile {
 public:
  HistoryFile(std::filesystem::path file, const Problem& problem);

  void add(const HistoryRow& row);
  void flush();

 private:
  const Problem& problem_;
  std::filesystem::path file_;
  std::ofstream stream_;
};

}  // namespace tonks
