#pragma once

#include <vector>

#include "core/problem/snapshot.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// Selects the particles of a species for a particle file: all particles, or the particles with the smallest
/// keys. The key is the hash of a particle. Each rank stores its selected particles on the host. The first
/// rank fetches them in pieces. A piece is a range of keys. So the file does not depend on which rank held a
/// particle, or on the order of the particles.
class ParticleSampler {
 public:
  /// Copies x(n) and v(n) of `wanted` particles. Waits for the device.
  ParticleSampler(const Population& population, i64 alive, i64 wanted, const Synchronizer& synchronizer);

  /// This rank's particles, in the order of a file.
  std::vector<ParticleRecord> own_records() &&;

  /// The approximate number of particles in a piece.
  static constexpr i64 kPiece = 1 << 18;

  /// The first rank calls `write`, and the other ranks send it the pieces that it requests. This function
  /// does not use the device. So a run with one rank may call it on another thread.
  static void write_samples(Communicator& ranks, std::vector<ParticleSampler>& samplers,
                            const std::function<void(const std::vector<ParticleSample>&)>& write);

 private:
  void put_in_order(Communicator& ranks);
  [[nodiscard]] std::span<const ParticleRecord> own_part(i64 piece) const;
  [[nodiscard]] std::vector<ParticleRecord> fetch(Communicator& ranks, i64 piece) const;

  i64 total_;
  i64 wanted_;
  i64 pieces_;
  u64 largest_key_ = ~u64{0};
  std::vector<ParticleRecord> own_;
  std::vector<i64> sizes_;  ///< the number of particles in each piece
};

}  // namespace tonks
