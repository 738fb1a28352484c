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
/// A node on two or three walls receives charge from only one corner of a cell, and a lattice does not give
/// equal charge to the corners. So the points can be made symmetric about the middle of the cell along the
/// `mirrored` axes. A wall then continues the pattern exactly, for every shape function. With m such axes,
/// the points form groups of 2ᵐ mirror images. The groups form a rank-1 lattice in one part of the cell. The
/// remaining N mod 2ᵐ points form smaller groups of 4, 2 or 1, which lie on the middle planes of the cell.
///
/// The velocities do not repeat from cell to cell. Their quantiles form a Kronecker sequence over all
/// particles j:
///   uₐ = (sₐ + j·αₐ) mod 1,   with irrational αₐ.
/// The seed selects the start sₐ.
class QuietStart {
 public:
  QuietStart(const Grid& grid, i64 count, const RandomStream& shifts,
             const std::array<bool, 3>& mirrored = {})
      : blocks_(count % grid.cell_count() == 0 ? Extent{grid.cells} : Extent{}),
        per_block_(count / blocks_.count()),
        start_(shifts.words(0)) {
    for (int axis = 0; axis < 3; ++axis)
      mirror_bit_[axis] = mirrored[axis] && blocks_.count() > 1 ? mirror_count_++ : -1;
    // In 2D the position lattice uses the golden ratio. A velocity with the same ratio would be correlated
    // with y.
    if (grid.dimensions == 2) steps_ = {steps_[1], steps_[2], 0xa54ff53a5f1d36f1U};  // √7
    // gₐ/N is near 1/(golden ratio) in 2D, and near 1/p and 1/p² in 3D, where p is the plastic number. These
    // ratios spread the points most evenly.
    const std::array<double, 3> ratios{0, grid.dimensions == 2 ? 0.6180339887 : 0.7548776662, 0.5698402910};
    for (int axis = 1; axis < grid.dimensions; ++axis)
      generator_[axis] = nearest_coprime(ratios[axis], lattice_size(axis));
  }

  /// The point (x, y, z, vx, vy, vz) of a particle, with each value in (0, 1). Consecutive particles are in
  /// different cells, so that their atomic deposits do not conflict.
  TONKS_HOST_DEVICE std::array<double, 6> operator()(i64 particle) const {
    const i64 block = particle % blocks_.count();
    const auto slot = static_cast<u64>(particle / blocks_.count());
    const Index3 at = blocks_.point(static_cast<int>(block));
    std::array<double, 6> point{};
    for (int axis = 0; axis < 3; ++axis) {
      const double place =
          mirror_bit_[axis] < 0 ? static_cast<double>(rank_of(slot, axis)) + 0.5 : mirrored_place(slot, axis);
      point[axis] = (at[axis] + place / static_cast<double>(per_block_)) / blocks_.points[axis];
      point[3 + axis] = to_uniform(start_[axis] + (block * per_block_ + slot) * steps_[axis]);
    }
    return point;
  }

  /// A fourth coordinate for the velocity, with α = √11. Some distributions need it.
  [[nodiscard]] TONKS_HOST_DEVICE double extra(i64 particle) const {
    const u64 number = particle % blocks_.count() * per_block_ + particle / blocks_.count();
    return to_uniform(start_[3] + number * 0x510e527fade682d1U);
  }

 private:
  /// The number of points of the rank-1 lattice along an axis.
  [[nodiscard]] TONKS_HOST_DEVICE u64 lattice_size(int axis) const {
    return mirror_bit_[axis] < 0 ? per_block_ : per_block_ >> mirror_count_;
  }

  [[nodiscard]] TONKS_HOST_DEVICE u64 rank_of(u64 k, int axis) const {
    __extension__ using Wide = unsigned __int128;
    const u64 size = lattice_size(axis);
    if (size >> 32 == 0) return k * generator_[axis] % size;
    return static_cast<u64>(Wide{k} * generator_[axis] % size);
  }

  /// The position along a mirrored axis, from 0 to N. Each group has an interval on each side of the middle.
  /// The length of the interval is half the number of points in the group, and the points lie at its centre.
  /// So the points are spread as evenly as the symmetry allows. The small groups are nearest to the middle.
  [[nodiscard]] TONKS_HOST_DEVICE double mirrored_place(u64 slot, int axis) const {
    const int bit = mirror_bit_[axis];
    u64 group_size = u64{1} << mirror_count_;
    u64 nearer = per_block_ % group_size;  // the number of points that are nearer to the middle
    if (slot < per_block_ - nearer) {
      nearer += group_size * rank_of(slot >> mirror_count_, axis);
    } else {
      // The sizes of the small groups are the binary digits of their number of points, the largest first.
      group_size /= 2;
      while ((slot & group_size) == (per_block_ & group_size)) group_size /= 2;
      nearer %= group_size;
    }
    const double middle = 0.5 * static_cast<double>(per_block_);
    if (group_size >> bit < 2) return middle;
    const double distance = 0.5 * static_cast<double>(nearer) + 0.25 * static_cast<double>(group_size);
    return (slot >> bit & 1U) != 0 ? middle + distance : middle - distance;
  }

  /// The generator g nearest to ratio·N that is coprime to N. Then k·g mod N takes each value exactly once.
  [[nodiscard]] static u64 nearest_coprime(double ratio, u64 size) {
    const double wanted = ratio * static_cast<double>(size);
    auto below = static_cast<u64>(wanted);
    u64 above = below + 1;
    while (std::gcd(above, size) != 1) ++above;
    while (below > 0 && std::gcd(below, size) != 1) --below;
    return below > 0 && 2 * wanted < static_cast<double>(below + above) ? below : above;
  }

  Extent blocks_;
  u64 per_block_;
  int mirror_count_ = 0;
  /// For each axis, the bit of a point's number that selects its side of the middle; −1 if not mirrored.
  std::array<int, 3> mirror_bit_{};
  std::array<u64, 3> generator_{1, 1, 1};
  std::array<u64, 6> start_;
  /// αₐ in fixed point: 2⁶⁴ times the fractional parts of (√5 − 1)/2, √2 and √3.
  std::array<u64, 3> steps_{0x9e3779b97f4a7c15U, 0x6a09e667f3bcc909U, 0xbb67ae8584caa73bU};
};

}  // namespace tonks
