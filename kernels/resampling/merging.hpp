#pragma once

#include "kernels/resampling/selection.hpp"

namespace tonks {

/// Boxes of 2^level cells along each axis.
struct CellBins {
  Index3 cells;
  int level;
  Extent bins;

  CellBins(const Grid& grid, int bin_level) : cells(grid.cells), level(bin_level) {
    for (int axis = 0; axis < 3; ++axis) bins.points[axis] = ((cells[axis] - 1) >> level) + 1;
  }

  [[nodiscard]] TONKS_HOST_DEVICE int of(const ParticleView& particles, i64 i) const {
    const Index3 cell = particles.cell(cells, i);
    return bins.index({cell[0] >> level, cell[1] >> level, cell[2] >> level});
  }
};

/// The geometric mean of v² of the selected particles, in blocks of many cells. It tells the bulk from a
/// beam.
struct TypicalSpeeds {
  CellBins blocks;
  u64* sums;  ///< for each block, the number of particles and the sum of their `logarithm`

  /// About 8·log₂ v², plus a constant.
  [[nodiscard]] TONKS_HOST_DEVICE static u64 logarithm(const ParticleView& particles, i64 i) {
    const auto v = particles.velocity_of(i);
    return std::bit_cast<u32>(static_cast<float>(dot(v, v))) >> 20;
  }

  /// 1 if v² is over 23 times the mean, −1 if it is under 1/90 of the mean, and otherwise 0.
  [[nodiscard]] TONKS_HOST_DEVICE int side_of(const ParticleView& particles, i64 i) const {
    const u64* own = sums + 2 * blocks.of(particles, i);
    const u64 value = logarithm(particles, i);
    return value * own[0] > own[1] + 36 * own[0] ? 1 : (value + 52) * own[0] < own[1] ? -1 : 0;
  }
};

/// The bins within which particles are merged. Each box has one bin for its very fast particles, one for its
/// very slow particles, and `classes` bins for the others. These are divided by the distance b at which the
/// straight path of a particle passes the axis. The classes end at 0.5, 1.5, 3.5, … cells.
///
/// Without collisions, only the few particles with a small b ever come near the axis. If they were merged
/// with other particles, their total weight would make a random walk, and so would the density on the axis.
struct MergeBins {
  static constexpr int kOrbitClasses = 6;

  CellBins boxes;
  int classes;
  bool spherical;
  TypicalSpeeds speeds;

  [[nodiscard]] i64 count() const { return i64{boxes.bins.count()} * (classes + 2); }

  /// Whether a component of the velocities may be shifted. Only a shift along z keeps b. Other shifts would
  /// scatter the light particles away from the axis, and no heavy particles towards it.
  [[nodiscard]] TONKS_HOST_DEVICE bool may_shift(int axis) const {
    return classes == 1 || (axis == 1 && !spherical);
  }

  [[nodiscard]] TONKS_HOST_DEVICE int class_of(const ParticleView& particles, i64 i) const {
    if (classes == 1) return 0;
    const auto square = [&](int axis) { return particles.velocity(axis)[i] * particles.velocity(axis)[i]; };
    const double across = square(2) + (spherical ? square(1) : 0);
    const double b =
        particles.fraction(0, i) * boxes.cells[0] * std::sqrt(across / (across + square(0) + 1e-300));
    int found = 0;
    while (found + 1 < classes && b >= (1 << found) - 0.5) ++found;
    return found;
  }
  [[nodiscard]] TONKS_HOST_DEVICE i64 of(const ParticleView& particles, i64 i) const {
    const int side = speeds.side_of(particles, i);
    return i64{boxes.of(particles, i)} * (classes + 2) +
           (side == 0 ? class_of(particles, i) : classes + (side > 0 ? 1 : 0));
  }
};

/// Merges particles by a weighted lottery, which needs no sort and works across ranks.
///
/// 1. The k selected particles of a bin are divided at random among ⌈k/2⌉ groups.
/// 2. In each group, particle i survives with the probability wᵢ/Σw, and receives the weight Σw. So each
///    bin keeps its charge exactly, and the expected distribution function does not change.
/// 3. The survivors in a block of many bins get the velocities v′ = m + a·(v − m′). Here m and m′ are the
///    mean velocities before and after step 2, and a² is the ratio of the variances. This restores the
///    momentum and the energy. The very fast and the very slow particles take no part in this step, because
///    the luck of one fast particle would change the velocities of the whole block.
///
/// All sums are sums of integers.
class Merger {
 public:
  /// The fraction of the selected particles that a pass removes from a full bin: 1 − (1 − e⁻²)/2.
  static constexpr double kRemoved = 0.568;

  /// The memory for a pass over `selected` particles.
  static i64 bytes(const Grid& grid, i64 selected) {
    return 14 * ((grid.has_axis() ? MergeBins::kOrbitClasses : 1) + 2) * grid.cell_count() + 8 * selected;
  }

  /// Selects particles from the fullest bins, so that a pass removes about `excess` particles of `alive`.
  /// Bins with few particles are left alone. Light particles are preferred. Returns false if the bins are too
  /// small.
  bool select_crowded(const Population& population, int level, i64 alive, i64 excess, PassRandoms randoms,
                      Selection& selection);

  /// Merges the selected particles, and corrects this rank's part of their charge. Returns the number of
  /// particles that all ranks have removed.
  i64 merge(Population& population, const Selection& selection, int level, PassRandoms randoms);

 private:
  Buffer<u64> bins_;    ///< the counts of the bins, and then their weights
  Buffer<u32> starts_;  ///< the first group of each bin, and then the number of groups
  Buffer<u64> groups_;  ///< the weights of the groups, the best tickets, and the largest v²
  Buffer<u64> blocks_;
  Buffer<u64> speeds_;
  Buffer<u64> kept_;
};

}  // namespace tonks
