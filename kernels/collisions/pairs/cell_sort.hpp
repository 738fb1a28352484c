// Orders the particles of a species by cell, and within a cell by a hash of their id and the step. This order
// is a random shuffle that does not depend on the order in memory, or on the ranks.
//
// 1. A counting sort gives each particle a slot in its bin. A bin is a cell and the first bits of the hash.
// 2. The caller writes a record with the hash into each slot.
// 3. `order_bins` finds the place of each record within its bin.
#pragma once

#include "kernels/collisions/pairs/cell_order.hpp"
#include "kernels/collisions/pairs/gathered_particles.hpp"

namespace tonks {

/// A bijection of the low word of an id.
TONKS_HOST_DEVICE u32 shuffle_hash(u32 id, u64 key) {
  const u32 word = mix32(id ^ static_cast<u32>(key));
  return mix32((word ^ (word >> 16)) + static_cast<u32>(key >> 32));
}

inline constexpr u32 kNoSlot = ~u32{0};

/// The result of step 1.
struct SlotFinder {
  const u32* bins;
  const u32* places;  ///< within the bin
  const u32* starts;
  u32 no_bin;
  u64 key;  ///< of `shuffle_hash`

  /// kNoSlot for an index without a particle.
  TONKS_HOST_DEVICE u32 operator()(i64 i) const {
    const u32 slot = starts[bins[i]] + places[i];
    return bins[i] == no_bin ? kNoSlot : slot;
  }
};

/// Where a record stands among those of its bin.
struct BinRank {
  u32 start;  ///< the first slot of the bin
  u32 count;
  u32 smaller;  ///< the number of records with a smaller hash
  u32 equal;    ///< the record itself included

  TONKS_HOST_DEVICE void compare(u32 other, u32 own) {
    smaller += other < own ? 1 : 0;
    equal += other == own ? 1 : 0;
  }
};

/// The result of step 3. The index of a cell is that of CellOrder.
struct SortedCells {
  CellOrder order;
  const u32* starts;  ///< the first entry of each bin. A cell has 2^bin_bits bins
  u32* entries;
  int bin_bits;

  struct Cell {
    const u32* entries;
    u32 count;
  };
  TONKS_HOST_DEVICE Cell operator[](i64 cell) const {
    const u32 first = starts[cell << bin_bits];
    return {entries + first, starts[(cell + 1) << bin_bits] - first};
  }
};

class CellSort {
 public:
  explicit CellSort(const GatheredParticles& particles)
      : particles_(&particles), order_(particles.population().run.problem.grid) {}

  /// The memory for `count` particles on one rank. The work space takes 4.5 bytes for each.
  static i64 bytes(const RunContext& run, i64 count);

  /// Step 1. `space` is a work space that all sorts share.
  SlotFinder find_slots(i64 step, Buffer<u32>& space);

  [[nodiscard]] SortedCells cells() const { return {order_, starts_.data(), entries_.data(), bin_bits_}; }
  /// The number of particles in the bin of the average particle.
  [[nodiscard]] i64 bin_size() const { return crowding_ >> bin_bits_; }

 private:
  SlotFinder count_bins(u64 key, Buffer<u32>& space);
  void choose_bins(Buffer<u32>& space);

  const GatheredParticles* particles_;
  CellOrder order_;
  Buffer<u32> starts_;
  Buffer<u32> entries_;  ///< holds SlotFinder::places until step 3
  // These affect only the speed.
  int bin_bits_ = 0;
  i64 crowding_ = 0;  ///< the number of particles in the cell of the average particle
  i64 next_choice_ = 0;
};

}  // namespace tonks
