#pragma once

#include <span>

#include "core/problem/cycles.hpp"
#include "io/output/table_file.hpp"

namespace tonks {

class CycleFile {
 public:
  /// See TableFile.
  CycleFile(const std::filesystem::path& folder, const Problem& problem, std::optional<i64> resumed);

  void add(std::span<const double> row);
  [[nodiscard]] TableFile& table() { return table_; }

 private:
  TableFile table_;
};

}  // namespace tonks
