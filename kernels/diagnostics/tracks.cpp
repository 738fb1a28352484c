#include "kernels/diagnostics/tracks.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/diagnostics/kinematics.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {
namespace {

i64 points_in_batch(const Species& species) {
  const i64 tracks = std::ssize(species.tracked);
  return tracks * std::clamp<i64>((1 << 16) / std::max(tracks, i64{1}), 1, 256);
}

struct CopyTracked {
  ParticleView from;
  ParticleView to;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (from.word(Attribute::track, i) == 0 || !from.alive(i)) return;
    to.copy_from(static_cast<i64>(from.real(Attribute::track)[i]) - 1, from, i);
  }
};

/// If this rank does not hold the particle, all bits of the point are 0. So the sum over the ranks gives the
/// point of the rank that holds the particle.
struct RecordPoint {
  ParticleView particles;
  Kinematics kinematics;
  ParticleRecord* points;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    ParticleRecord point{{}, {}, 0, 0};
    if (particles.alive(i)) {
      point = kinematics.record(particles, i);
      point.key = 1;
    }
    points[i] = point;
  }
};

}  // namespace

TrackDiagnostic::TrackDiagnostic(const RunContext& run, const std::vector<Population>& populations)
    : run_(run), populations_(populations) {
  for (int i = 0; i < std::ssize(run.problem.species); ++i) {
    const Species& species = run.problem.species[i];
    if (species.tracked.empty()) continue;
    species_.push_back({i,
                        Particles(run.device, phase_space_layout(run.problem), std::ssize(species.tracked)),
                        Buffer<ParticleRecord>(run.device, points_in_batch(species))});
  }
}

i64 TrackDiagnostic::bytes(const RunContext& run) {
  i64 points = 0;
  for (const Species& species : run.problem.species) points += points_in_batch(species);
  return points * i64{sizeof(ParticleRecord)};
}

bool TrackDiagnostic::full() const {
  return std::any_of(species_.begin(), species_.end(), [&](const OfSpecies& own) {
    return std::ssize(steps_) * own.copies.count() == own.points.size();
  });
}

void TrackDiagnostic::take(i64 step) {
  for (const OfSpecies& own : species_) {
    const Population& population = populations_[own.species];
    const ParticleView copies = own.copies.view();
    // The slot stays dead if the particle is not yet created, or is already removed.
    run_.device.fill(static_cast<u32*>(copies.column(Attribute::vx)),
                     copies.count * bytes_of(copies.precision) / 4, ~u32{0});
    for_each(run_.device, population.particles.count(), CopyTracked{population.particles.view(), copies});
    synchronize(population, copies);
    for_each(
        run_.device, copies.count,
        RecordPoint{copies, Kinematics(run_.problem), own.points.data() + std::ssize(steps_) * copies.count});
  }
  steps_.push_back(step);
}

void TrackDiagnostic::collect(const std::function<void(int, i64, std::span<const ParticleRecord>)>& use) {
  for (const OfSpecies& own : species_) {
    const i64 tracks = own.copies.count();
    std::vector<ParticleRecord> points = own.points.download(std::ssize(steps_) * tracks);
    run_.ranks.sum(points);
    for (ParticleRecord& point : points) {
      if (point.key == 0) point.position[0] = NAN;
    }
    for (i64 i = 0; i < std::ssize(steps_); ++i)
      use(own.species, steps_[i], std::span(points).subspan(i * tracks, tracks));
  }
  steps_.clear();
}

}  // namespace tonks
