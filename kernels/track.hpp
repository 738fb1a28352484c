#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/snapshot.hpp"
#include "kernels/population.hpp"

namespace tonks {

/// Takes the points of one species' tracks on the device, and keeps them there until a batch is collected.
class TrackMeter {
 public:
  TrackMeter(Device& device, const Problem& problem, int species);

  static i64 bytes(const Species& species);

  [[nodiscard]] int species() const { return species_; }
  [[nodiscard]] bool full() const { return std::ssize(steps_) * copies_.count() == points_.size(); }

  /// Adds x(n) and v(n) of each tracked particle.
  void take(i64 step, const Population& population);

  /// Hands on the points of each step since the last call, in the order of Species::tracked. A particle that
  /// is not there has an x that is no number. Waits for the device.
  void collect(Ranks& ranks, const std::function<void(i64 step, std::span<const ParticleRecord>)>& use);

 private:
  const Problem& problem_;
  int species_;
  Particles copies_;
  Buffer<ParticleRecord> points_;
  std::vector<i64> steps_;
};

}  // namespace tonks
