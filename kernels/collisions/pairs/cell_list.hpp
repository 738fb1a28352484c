// The particles of a species, listed by cell. Within a cell they are in the order of a hash of their id and
// the step. This order is a random shuffle that does not depend on the order in memory, or on the ranks.
#pragma once

#include <optional>

#include "kernels/collisions/pairs/cell_order.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The index of a cell is that of CellOrder.
struct CellListView {
  ParticleView particles;
  CellOrder order;
  const u32* starts;  ///< the first entry of each bin. A cell has 2^bin_bits bins
  const u32* entries;
  int bin_bits;
  i64 first_own;  ///< `particles` has this rank's particles from `first_own` to `end_own` − 1
  i64 end_own;

  /// The indices of the particles of a cell.
  struct Cell {
    const u32* entries;
    u32 count;
  };
  TONKS_HOST_DEVICE Cell operator[](i64 cell) const {
    const u32 first = starts[cell << bin_bits];
    return {entries + first, starts[(cell + 1) << bin_bits] - first};
  }
  [[nodiscard]] TONKS_HOST_DEVICE bool is_own(i64 i) const { return i >= first_own && i < end_own; }
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> velocity(i64 i) const {
    return make_vec<3>([&](int axis) { return particles.velocity(axis)[i]; });
  }
};

/// The work space that all cell lists share.
struct CellListSpace {
  Buffer<u32> keys;
  Buffer<u64> unordered;
  Buffer<u64> counter;
};

/// Ranks share out particles, not space, so the partners of a particle are on all ranks. With N ranks, the
/// cells are therefore treated in N parts. For each part, every rank gets a copy of all particles in these
/// cells, and computes the same collisions. So a rank needs memory for only twice its own particles, and the
/// bits do not depend on N.
class CellList {
 public:
  explicit CellList(Population& population) : population_(&population), order_(population.run.problem.grid) {}

  /// The memory for `count` particles on one rank. The work space takes `space_bytes`.
  static i64 bytes(const RunContext& run, const Species& species, i64 count);
  static i64 space_bytes(i64 count) { return 14 * count; }

  /// Lists the living particles in the cells whose index is `part` modulo the number of ranks.
  void build(int part, i64 step, CellListSpace& space);
  /// Valid until the columns of the species move. New particles are not in the list.
  [[nodiscard]] CellListView view() const;
  /// Call this after the changes of the listed particles.
  void write_back();

 private:
  void gather(int part, CellListSpace& space);
  void count_bins(const ParticleView& particles, u64 key, CellListSpace& space);
  void choose_bins(const ParticleView& particles, CellListSpace& space);

  Population* population_;
  CellOrder order_;
  Buffer<u32> starts_;
  Buffer<u32> entries_;
  int bin_bits_ = 0;  ///< affects only the speed
  i64 builds_ = 0;
  std::optional<Particles> gathered_;  ///< with several ranks
  Buffer<u32> origins_;                ///< the slot of each of this rank's particles in `gathered_`
  i64 first_own_ = 0;
  i64 own_count_ = 0;
};

}  // namespace tonks
