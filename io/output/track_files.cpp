#include "io/output/track_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

constexpr const char* kTrackHeader = "step,time,particle,x,y,z,vx,vy,vz";
constexpr const char* kRoundTrackHeader = "step,time,particle,r,z,vr,vtheta,vz";

bool wraps(const Grid& grid, const ParticleRecord& from, const ParticleRecord& to) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const int k = grid.file_component(axis);
    if (!grid.bounded[axis] && std::abs(to.position[k] - from.position[k]) > grid.size[axis] / 2) return true;
  }
  return false;
}

/// The first step whose rows a resumed run discards. The row of a sub-cycled species is labelled with the
/// step of its last push. This row is discarded too if it was written only because the earlier run ended
/// there.
std::optional<i64> first_dropped(const Problem& problem, const Species& species, std::optional<i64> resumed) {
  if (!resumed) return resumed;
  const i64 last_push = *resumed - *resumed % species.subcycle;
  return problem.output.tracks.value_or(TrackOutput{}).schedule.next(last_push) >= *resumed ? last_push
                                                                                            : *resumed;
}

}  // namespace

TrackFiles::TrackFiles(const std::filesystem::path& folder, const Problem& problem, const Species& species,
                       std::optional<i64> resumed)
    : problem_(problem),
      species_(species),
      lines_(folder / names(species)[1]),
      tracks_(species.tracked.size()),
      table_(
          folder / names(species)[0], problem.grid.is_round() ? kRoundTrackHeader : kTrackHeader, resumed,
          [this](const Cells& row) { restore_row(row); }, first_dropped(problem, species, resumed)) {}

void TrackFiles::restore_row(const Cells& row) {
  std::vector<double> values;
  for (const std::string_view cell : row) values.push_back(parse_number(cell).value_or(0));
  values.resize(9);
  if (problem_.grid.is_round()) values.insert(values.begin() + 4, 0);
  last_step_ = static_cast<i64>(values[0]);
  const auto track =
      std::lower_bound(species_.tracked.begin(), species_.tracked.end(), static_cast<i64>(values[2]));
  if (track != species_.tracked.end())
    extend(track - species_.tracked.begin(), values[1],
           {{values[3], values[4], values[5]}, {values[6], values[7], values[8]}});
}

void TrackFiles::extend(std::size_t track, double time, const ParticleRecord& point) {
  std::vector<TrackLine>& pieces = tracks_[track];
  if (pieces.empty() || wraps(problem_.grid, pieces.back().points.back(), point))
    pieces.push_back({species_.tracked[track]});
  pieces.back().times.push_back(time);
  pieces.back().points.push_back(point);
}

std::array<std::string, 2> TrackFiles::names(const Species& species) {
  return {fmt::format("{}/{}.csv", kTrackFolder, species.name),
          fmt::format("{}/{}.vtp", kTrackFolder, species.name)};
}

bool TrackFiles::is_table(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return false;
  const std::vector<std::string> header = CsvReader(file).header();
  return header == split(kTrackHeader, ',') || header == split(kRoundTrackHeader, ',');
}

void TrackFiles::add(i64 step, std::span<const ParticleRecord> points) {
  // The position of a sub-cycled species belongs to the step of its last push.
  step -= step % species_.subcycle;
  if (std::exchange(last_step_, step) == step) return;
  const double time = problem_.time_at(step);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ParticleRecord& point = points[i];
    if (std::isnan(point.position[0])) continue;
    const auto& [x, y, z] = point.position;
    table_.add(
        fmt::format("{},{},{},{},{}", step, time, species_.tracked[i],
                    problem_.grid.is_round() ? fmt::format("{},{}", x, z) : fmt::format("{},{},{}", x, y, z),
                    fmt::join(point.velocity, ",")));
    extend(i, time, point);
  }
}

const std::filesystem::path& TrackFiles::write_lines() {
  replace_file(lines_, [&](const std::filesystem::path& file) { write_tracks(file, tracks_); });
  return lines_;
}

}  // namespace tonks
