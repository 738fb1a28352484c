#include "io/output/track_files.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/files.hpp"

namespace tonks {
namespace {

bool wraps(const Grid& grid, const ParticleRecord& from, const ParticleRecord& to) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.bounded[axis] && std::abs(to.position[axis] - from.position[axis]) > grid.size[axis] / 2)
      return true;
  }
  return false;
}

}  // namespace

TrackFiles::TrackFiles(const std::filesystem::path& folder, const Problem& problem, const Species& species)
    : problem_(problem),
      species_(species),
      table_(folder / names(species)[0]),
      lines_(folder / names(species)[1]),
      tracks_(species.tracked.size()) {
  std::filesystem::create_directories(folder / kTrackFolder);
  stream_.open(table_, std::ios::binary);
  stream_ << "step,time,particle,x,y,z,vx,vy,vz\n";
  flush();
}

std::array<std::string, 2> TrackFiles::names(const Species& species) {
  return {fmt::format("{}/{}.csv", kTrackFolder, species.name),
          fmt::format("{}/{}.vtp", kTrackFolder, species.name)};
}

void TrackFiles::add(i64 step, std::span<const ParticleRecord> points) {
  // A sub-cycled species is where it was at its last move.
  step -= step % species_.subcycle;
  if (std::exchange(last_step_, step) == step) return;
  const double time = problem_.time_at(step);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ParticleRecord& point = points[i];
    if (std::isnan(point.position[0])) continue;
    stream_ << fmt::format("{},{},{},{},{}\n", step, time, species_.tracked[i],
                           fmt::join(point.position, ","), fmt::join(point.velocity, ","));
    std::vector<TrackLine>& pieces = tracks_[i];
    if (pieces.empty() || wraps(problem_.grid, pieces.back().points.back(), point))
      pieces.push_back({species_.tracked[i]});
    pieces.back().times.push_back(time);
    pieces.back().points.push_back(point);
  }
}

void TrackFiles::flush() {
  if (!stream_.flush()) throw_file_error("write", table_);
}

void TrackFiles::write_lines() const {
  replace_file(lines_, [&](const std::filesystem::path& file) { write_tracks(file, tracks_); });
}

}  // namespace tonks
