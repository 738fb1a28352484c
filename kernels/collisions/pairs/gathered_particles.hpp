#pragma once

#include <optional>

#include "kernels/push/population.hpp"

namespace tonks {

/// The particles of a species that may meet in one pass. With one rank, they are simply those of the species.
///
/// Ranks share out particles, not space, so the partners of a particle are on all ranks. With N ranks, the
/// cells are therefore treated in N parts. For each part, every rank gets a copy of all particles in these
/// cells, and computes the same collisions. So a rank needs memory for only twice its own particles, and the
/// bits do not depend on N.
class GatheredParticles {
 public:
  explicit GatheredParticles(Population& population) : population_(&population) {}

  /// The memory for `count` particles on one rank.
  static i64 bytes(const RunContext& run, const Species& species, i64 count) {
    return run.ranks.size() > 1 ? count * (4 + layout_of(run.problem, species).bytes()) : 0;
  }

  /// Takes the living particles in the groups of cells whose index is `part` modulo the number of ranks.
  void gather(int part);
  /// Call this after the changes of the particles.
  void write_back();

  [[nodiscard]] const Population& population() const { return *population_; }
  /// Valid until the columns of the species move.
  [[nodiscard]] ParticleView view() const { return copy_ ? copy_->view() : population_->bounded_view(); }
  /// The number of used slots, in device memory. Null if the count of `view` is exact.
  [[nodiscard]] const u64* slots() const {
    return copy_ ? nullptr : &population_->slot_counter.counts()->slots;
  }
  /// `view` has this rank's particles from `first_own` to `end_own` − 1.
  [[nodiscard]] i64 first_own() const { return first_own_; }
  [[nodiscard]] i64 end_own() const { return copy_ ? first_own_ + own_count_ : view().count; }

 private:
  Population* population_;
  std::optional<Particles> copy_;
  Buffer<u32> origins_;  ///< the slot in the species of each of this rank's particles in `copy_`
  Buffer<u64> counter_;
  i64 first_own_ = 0;
  i64 own_count_ = 0;
};

}  // namespace tonks
