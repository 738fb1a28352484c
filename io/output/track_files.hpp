#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/problem/problem.hpp"
#include "io/output/table_file.hpp"
#include "io/output/vtk_particles.hpp"

namespace tonks {

inline constexpr const char* kTrackFolder = "tracks";

/// The tracks of one species: a CSV table that grows during the run, and a file of polylines for ParaView.
class TrackFiles {
 public:
  TrackFiles(const std::filesystem::path& folder, const Problem& problem, const Species& species,
             std::optional<i64> resumed);

  /// The paths of the table and of the polylines, relative to the output folder.
  static std::array<std::string, 2> names(const Species& species);

  /// Whether a file starts with the header of a table of tracks.
  static bool is_table(const std::filesystem::path& file);

  /// `points` has one entry for each particle of Species::tracked.
  void add(i64 step, std::span<const ParticleRecord> points);
  [[nodiscard]] TableFile& table() { return table_; }
  /// Writes the polylines, and returns the path of their file.
  const std::filesystem::path& write_lines();

 private:
  void extend(std::size_t track, double time, const ParticleRecord& point);
  void restore_row(const Cells& row);

  const Problem& problem_;
  const Species& species_;
  std::filesystem::path lines_;
  i64 last_step_ = -1;
  std::vector<std::vector<TrackLine>> tracks_;  ///< each track is split where it crosses a periodic boundary
  TableFile table_;
};

}  // namespace tonks
