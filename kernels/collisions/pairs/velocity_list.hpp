#pragma once

#include "kernels/collisions/pairs/cell_sort.hpp"

namespace tonks {

template <class Real>
struct alignas(4 * sizeof(Real)) VelocityRecord {
  Vec3<Real> velocity;
  u32 hash;
};

/// The entries are indices into `records` and `weights`. A record cannot tell two particles with the same
/// hash apart. So their entries are kNoSlot, and they take no part in this pass. This is the case for about
/// one particle in 2³²/N, in a cell of N particles.
template <class Real>
struct VelocityListView : SortedCells {
  VelocityRecord<Real>* records;
  Real* weights;  ///< the stored weights; null if the weights are equal
};

/// A copy of the velocities of a species, in which those of a cell lie together. In the columns of the
/// species, they are scattered over a tile, and each access would move a whole cache line for each component.
class VelocityList {
 public:
  explicit VelocityList(const GatheredParticles& particles) : particles_(&particles), sort_(particles) {}

  /// The memory for `count` particles on one rank.
  static i64 bytes(const RunContext& run, const Species& species, i64 count) {
    return CellSort::bytes(run, count) +
           count * (4 + (species.weighted ? 5 : 4) * bytes_of(run.problem.numerics.precision)) * 9 / 8;
  }

  /// `space` is that of CellSort::find_slots.
  void build(i64 step, Buffer<u32>& space);
  /// Gives the particles the velocities of their records.
  void write_back() const;

  template <class Real>
  [[nodiscard]] VelocityListView<Real> view() const {
    return {sort_.cells(), reinterpret_cast<VelocityRecord<Real>*>(records_.data()),
            reinterpret_cast<Real*>(weights_.data())};
  }

 private:
  template <class Real>
  void write_records(const SlotFinder& slot_of);
  template <class Real>
  void return_velocities() const;

  const GatheredParticles* particles_;
  CellSort sort_;
  i64 count_ = 0;
  Buffer<u32> slots_;  ///< for each particle
  Buffer<u32> records_;
  Buffer<u32> weights_;
};

}  // namespace tonks
