// Files as VTK's own readers see them.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/grid/grid.hpp"

namespace tonks {

struct VtkFile {
  explicit VtkFile(const std::filesystem::path& file);

  /// A component of a point array of an image.
  [[nodiscard]] double at(const std::string& array, const Index3& node, int component = 0) const;

  double time = -1;  ///< if the file has none
  Extent extent;     ///< of an image's points
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{};
  std::vector<std::array<double, 3>> points;  ///< of particles
  i64 vertices = 0;
  std::vector<std::vector<i64>> lines;  ///< the points of each
  std::map<std::string, std::vector<double>> point_data;
  std::map<std::string, std::vector<double>> cell_data;
};

struct SeriesEntry {
  double time;
  std::filesystem::path file;
};

std::vector<SeriesEntry> read_series(const std::filesystem::path& index);

inline VtkFile first_fields(const std::filesystem::path& folder) {
  return VtkFile(folder / "fields/fields_000000.vti");
}

}  // namespace tonks
