// Particles and tracks as poly data, through VTK's own writers.
#pragma once

#include <filesystem>
#include <vector>

#include "core/problem/snapshot.hpp"

namespace tonks {

/// One vertex for each particle, with its velocity.
void write_particles(const std::filesystem::path& file, double time, Precision precision,
                     const ParticleSample& sample);

/// An unbroken piece of a particle's track.
struct TrackLine {
  i64 particle;
  std::vector<double> times{};
  std::vector<ParticleRecord> points{};
};

/// A line for each piece of each track, with the particle's number, and time and velocity along it.
void write_tracks(const std::filesystem::path& file, const std::vector<std::vector<TrackLine>>& tracks);

}  // namespace tonks
