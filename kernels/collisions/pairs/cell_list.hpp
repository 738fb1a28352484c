#pragma once

#include "kernels/collisions/pairs/cell_sort.hpp"

namespace tonks {

/// The entries are indices into `particles`.
struct CellListView : SortedCells {
  ParticleView particles;
  i64 first_own;  ///< see GatheredParticles
  i64 end_own;

  [[nodiscard]] TONKS_HOST_DEVICE bool is_own(i64 i) const { return i >= first_own && i < end_own; }
};

/// The work space that all lists share.
struct CellListSpace {
  Buffer<u32> bins;
  Buffer<u64> records;  ///< only for a CellList
};

/// The indices of the living particles of a species, in the order of CellSort.
class CellList {
 public:
  explicit CellList(const GatheredParticles& particles) : particles_(&particles), sort_(particles) {}

  void build(i64 step, CellListSpace& space);
  /// Valid until the columns of the species move. New particles are not in the list.
  [[nodiscard]] CellListView view() const {
    return {sort_.cells(), particles_->view(), particles_->first_own(), particles_->end_own()};
  }

 private:
  const GatheredParticles* particles_;
  CellSort sort_;
};

}  // namespace tonks
