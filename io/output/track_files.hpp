#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "io/output/vtk_files.hpp"

namespace tonks {

inline constexpr const char* kTrackFolder = "tracks";

/// A species' tracks: a table that grows with the run, and lines for ParaView.
class TrackFiles {
 public:
  TrackFiles(const std::filesystem::path& folder, const Problem& problem, const Species& species);

  /// Of the table and of the lines, from the output folder.
  static std::array<std::string, 2> names(const Species& species);

  /// One point for each of Species::tracked.
  void add(i64 step, std::span<const ParticleRecord> points);
  void flush();
  void write_lines() const;

 private:
  const Problem& problem_;
  const Species& species_;
  std::filesystem::path table_;
  std::filesystem::path lines_;
  std::ofstream stream_;
  i64 last_step_ = -1;
  std::vector<std::vector<TrackLine>> tracks_;  ///< each in pieces, between which it crosses the box's edge
};

}  // namespace tonks
