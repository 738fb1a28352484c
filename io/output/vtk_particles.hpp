// Writes particles and tracks as VTK poly data, with the writers of the VTK library.
#pragma once

#include <filesystem>
#include <vector>

#include "core/problem/snapshot.hpp"
#include "core/problem/species.hpp"

namespace tonks {

/// One vertex for each particle, with its velocity.
void write_particles(const std::filesystem::path& file, double time, Precision precision,
                     const Species& species, const ParticleSample& sample);

/// A continuous piece of the track of a particle.
struct TrackLine {
  i64 particle;
  std::vector<double> times{};
  std::vector<ParticleRecord> points{};
};

/// Writes one polyline for each piece of each track. It has the number of the particle, and the time and the
/// velocity at each point.
void write_tracks(const std::filesystem::path& file, const std::vector<std::vector<TrackLine>>& tracks);

}  // namespace tonks
