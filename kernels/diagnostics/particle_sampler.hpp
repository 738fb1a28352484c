#pragma once

#include <vector>

#include "core/problem/snapshot.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// The particles of a species' file: all of them, or those with the smallest keys. Each rank keeps its own on
/// the host, and the first fetches them a piece at a time. A piece is a range of keys, so the file is the
/// same whoever held them, and in whatever order.
class ParticleSampler {
 public:
  /// Takes x(n) and v(n). Waits for the device.
  ParticleSampler(const Population& population, i64 alive, const Synchronizer& synchronizer);

  /// About so many particles make a piece.
  static constexpr i64 kPiece = 1 << 18;

  /// Has the first rank `write` the samples, for which the others stand by. This needs no device, so a rank
  /// that is alone may leave it to another thread.
  static void hand_over(Communicator& ranks, std::vector<ParticleSampler>& samplers,
                        const std::function<void(const std::vector<ParticleSample>&)>& write);

 private:
  void put_in_order(Communicator& ranks);
  [[nodiscard]] std::span<const ParticleRecord> own_part(i64 piece) const;
  [[nodiscard]] std::vector<ParticleRecord> fetch(Communicator& ranks, i64 piece) const;

  i64 among_;
  i64 wanted_;
  i64 pieces_;
  u64 largest_key_ = ~u64{0};
  std::vector<ParticleRecord> own_;
  std::vector<i64> sizes_;  ///< of the pieces
};

}  // namespace tonks
