#include "kernels/track.hpp"

#include "core/kinematics.hpp"
#include "kernels/for_each.hpp"
#include "kernels/synchronize.hpp"

namespace tonks {
namespace {

i64 points_in_batch(const Species& species) {
  const i64 tracks = std::ssize(species.tracked);
  return tracks * std::clamp<i64>((1 << 16) / std::max(tracks, i64{1}), 1, 256);
}

template <class Word>
struct CopyMarked {
  ParticleView from;
  ParticleView to;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (static_cast<const Word*>(from.marks)[i] == 0 || !from.alive(i)) return;
    const auto track = static_cast<i64>(RealView{from.marks, from.precision}[i]) - 1;
    const auto copy = [&](const void* column, void* target) {
      static_cast<Word*>(target)[track] = static_cast<const Word*>(column)[i];
    };
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < from.dimensions) copy(from.positions[axis], to.positions[axis]);
      copy(from.velocities[axis], to.velocities[axis]);
    }
  }
};

/// A particle that is not here leaves all bits 0, so that the sum over the ranks is the point of its owner.
struct RecordPoint {
  ParticleView particles;
  Kinematics kinematics;
  ParticleRecord* points;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    ParticleRecord point{};
    if (particles.alive(i)) {
      point = kinematics.record(particles, i);
      point.key = 1;
    }
    points[i] = point;
  }
};

}  // namespace

TrackMeter::TrackMeter(Device& device, const Problem& problem, int species)
    : problem_(problem),
      species_(species),
      copies_(device, method_of(problem), std::ssize(problem.species[species].tracked)),
      points_(device, points_in_batch(problem.species[species])) {}

i64 TrackMeter::bytes(const Species& species) {
  return points_in_batch(species) * i64{sizeof(ParticleRecord)};
}

void TrackMeter::take(i64 step, const Population& population) {
  Device& device = population.device;
  const ParticleView all = population.particles.view();
  const ParticleView copies = copies_.view();
  // A particle that is not born yet, or absorbed, stays a hole.
  device.fill(static_cast<u32*>(copies.velocities[0]), copies.count * bytes_of(copies.precision) / 4,
              ~u32{0});
  if (all.precision == Precision::float32) {
    for_each(device, all.count, CopyMarked<u32>{all, copies});
  } else {
    for_each(device, all.count, CopyMarked<u64>{all, copies});
  }
  synchronize(population, copies);
  for_each(device, copies.count,
           RecordPoint{copies, Kinematics(problem_), points_.data() + std::ssize(steps_) * copies.count});
  steps_.push_back(step);
}

void TrackMeter::collect(Ranks& ranks, const std::function<void(i64, std::span<const ParticleRecord>)>& use) {
  const i64 tracks = copies_.count();
  std::vector<ParticleRecord> points = points_.download(std::ssize(steps_) * tracks);
  ranks.sum(points);
  for (ParticleRecord& point : points) {
    if (point.key == 0) point.position[0] = NAN;
  }
  for (i64 i = 0; i < std::ssize(steps_); ++i) use(steps_[i], std::span(points).subspan(i * tracks, tracks));
  steps_.clear();
}

}  // namespace tonks
