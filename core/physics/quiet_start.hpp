// The quiet start: a low-discrepancy set of points in the 6D unit cube of positions and velocities.
#pragma once

#include <array>
#include <cmath>
#include <numeric>

#include "core/base/random.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

/// The positions in a cell form a rank-1 lattice of N points. Along the axis a, point k is at
///   xₐ = ((k·gₐ mod N) + ½)/N   of the cell, with the integer generator gₐ.
/// Every cell has the same lattice. So a uniform plasma has the same density on every node, and a
/// perturbation along one axis leaves the other axes exactly uniform. If the particle count is not a multiple
/// of the number of cells, one lattice covers the whole box.
///
/// The velocities do not repeat from cell to cell. Their quantiles form a Kronecker sequence over all
/// particles j:
///   uₐ = (sₐ + j·αₐ) mod 1,   with irrational αₐ.
/// The seed selects the start sₐ.
class QuietStart {
 public:
  QuietStart(const Grid& grid, i64 count, const RandomStream& shifts)
      : blocks_(count % grid.cell_count() == 0 ? Extent{grid.cells} : Extent{}),
        per_block_(count / blocks_.count()),
        start_(shifts.words(0)) {
    // In 2D the position lattice uses the golden ratio. A velocity with the same ratio would be correlated
    // with y.
    if (grid.dimensions == 2) steps_ = {steps_[1], steps_[2], 0xa54ff53a5f1d36f1U};  // √7
    // gₐ/N is near 1/(golden ratio) in 2D, and near 1/p and 1/p² in 3D, where p is the plastic number. These
    // ratios spread the points most evenly.
    const std::array<double, 3> ratios{0, grid.dimensions == 2 ? 0.6180339887 : 0.7548776662, 0.5698402910};
    for (int axis = 1; axis < grid.dimensions; ++axis) generator_[axis] = nearest_coprime(ratios[axis]);
  }

  /// The point (x, y, z, vx, vy, vz) of a particle, with each value in (0, 1). Consecutive particles are in
  /// different cells, so that their atomic deposits do not conflict.
  TONKS_HOST_DEVICE std::array<double, 6> operator()(i64 particle) const {
    const i64 block = particle % blocks_.count();
    const auto slot = static_cast<u64>(particle / blocks_.count());
    const Index3 at = blocks_.point(static_cast<int>(block));
    std::array<double, 6> point{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto rank = static_cast<double>(rank_of(slot, axis));
      point[axis] = (at[axis] + (rank + 0.5) / static_cast<double>(per_block_)) / blocks_.points[axis];
      point[3 + axis] = to_uniform(start_[axis] + (block * per_block_ + slot) * steps_[axis]);
    }
    return point;
  }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE u64 rank_of(u64 slot, int axis) const {
    __extension__ using Wide = unsigned __int128;
    if (per_block_ >> 32 == 0) return slot * generator_[axis] % per_block_;
    return static_cast<u64>(Wide{slot} * generator_[axis] % per_block_);
  }

  /// The generator g nearest to ratio·N that is coprime to N. Then k·g mod N takes each value exactly once.
  [[nodiscard]] u64 nearest_coprime(double ratio) const {
    const double wanted = ratio * static_cast<double>(per_block_);
    auto below = static_cast<u64>(wanted);
    u64 above = below + 1;
    while (std::gcd(above, per_block_) != 1) ++above;
    while (below > 0 && std::gcd(below, per_block_) != 1) --below;
    return below > 0 && 2 * wanted < static_cast<double>(below + above) ? below : above;
  }

  Extent blocks_;
  u64 per_block_;
  std::array<u64, 3> generator_{1, 1, 1};
  std::array<u64, 6> start_;
  /// αₐ in fixed point: 2⁶⁴ times the fractional parts of (√5 − 1)/2, √2 and √3.
  std::array<u64, 3> steps_{0x9e3779b97f4a7c15U, 0x6a09e667f3bcc909U, 0xbb67ae8584caa73bU};
};

}  // namespace tonks
