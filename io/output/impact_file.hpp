#pragma once

#include <span>

#include "core/problem/problem.hpp"
#include "core/problem/snapshot.hpp"
#include "io/output/table_file.hpp"

namespace tonks {

inline constexpr const char* kImpactFolder = "impacts";

/// A CSV table of the particles that a surface has absorbed. A source can inject this table.
class ImpactFile {
 public:
  ImpactFile(const std::filesystem::path& folder, const Problem& problem, const ImpactOutput& output,
             std::optional<i64> resumed);

  /// The path, relative to the output folder.
  static std::string name(const ImpactOutput& output);

  /// Adds those records of a species that belong into this file.
  void add(int species, std::span<const ImpactRecord> records);
  [[nodiscard]] TableFile& table() { return table_; }

 private:
  const Problem& problem_;
  const ImpactOutput& output_;
  std::vector<Coordinate> coordinates_;
  TableFile table_;
};

}  // namespace tonks
