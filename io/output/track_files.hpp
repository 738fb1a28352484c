#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "io/output/table_file.hpp"
#include "io/output/vtk_particles.hpp"

namespace tonks {

inline constexpr const char* kTrackFolder = "tracks";

/// A species' tracks: a table that grows with the run, and lines for ParaView.
class TrackFiles {
 public:
  TrackFiles(const std::filesystem::path& folder, const Problem& problem, const Species& species,
             std::optional<i64> resumed);

  /// Of the table and of the lines, from the output folder.
  static std::array<std::string, 2> names(const Species& species);

  /// One point for each of Species::tracked.
  void add(i64 step, std::span<const ParticleRecord> points);
  [[nodiscard]] TableFile& table() { return table_; }
  void write_lines() const;

 private:
  void extend(std::size_t track, double time, const ParticleRecord& point);
  void take_back(const Cells& row);

  const Problem& problem_;
  const Species& species_;
  std::filesystem::path lines_;
  i64 last_step_ = -1;
  std::vector<std::vector<TrackLine>> tracks_;  ///< each in pieces, between which it crosses the box's edge
  TableFile table_;
};

}  // namespace tonks
