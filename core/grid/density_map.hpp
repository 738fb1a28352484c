// Inverse transform sampling of a density n(x, y, z). A uniform point (u₁, u₂, u₃) of the unit cube maps to
//   z = F⁻¹(u₃),   y = F⁻¹(u₂ | z),   x = F⁻¹(u₁ | y, z),
// where each F is the marginal or conditional cumulative distribution of n. The density is constant in each
// part (cell) of a lattice. The map is smooth, so it preserves the low noise of a quiet start.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/base/formula.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/species.hpp"

namespace tonks {

/// Returns one table for each axis. For each lattice line along the axis, the table holds the cumulative sums
/// of the density, followed by the cyclic shift of the line.
///
/// Along a periodic axis, u is replaced by (u + shift) mod 1. The shift is the centre of mass of all lines
/// minus the centre of mass of this line, as a fraction of the box. Without the shift, an oblique density
/// perturbation would displace each line as a whole. With few particles per cell, this displacement would
/// excite waves that the deck does not specify.
///
/// The tables describe the macro-particles. So they leave out the factor of the density that the weights
/// carry.
std::array<std::vector<double>, 3> tabulate_density(const Grid& grid, const Formula& density,
                                                    const Extent& lattice,
                                                    Weighting weighting = Weighting::equal);

std::array<std::vector<double>, 3> tabulate_cdf(std::vector<double> masses, const Extent& lattice,
                                                const std::array<bool, 3>& bounded);

/// The approximate size of the tables, in bytes.
inline i64 density_map_bytes(const Extent& lattice) {
  return 8 * (lattice.count() + 2 * lattice.count() / lattice.points[0]);
}

struct DensityMap {
  Extent lattice;
  std::array<const double*, 3> tables;

  /// Maps the first three uniform numbers to a position, in fractions of the box.
  TONKS_HOST_DEVICE std::array<double, 3> operator()(const std::array<double, 6>& uniform) const {
    std::array<double, 3> fraction = {uniform[0], uniform[1], uniform[2]};
    Index3 part{};
    for (int axis = 2; axis >= 0; --axis) {
      const int parts = lattice.points[axis];
      if (parts == 1) continue;
      // The map is interpolated between the centres of two neighbouring lines, unless the density jumps
      // there.
      std::array<Index3, 3> lines{part, part, part};
      std::array<double, 3> shares{};
      for (int outer = axis; outer < 3; ++outer) {
        if (outer > axis && lattice.points[outer] > 1) {
          const double offset = fraction[outer] * lattice.points[outer] - part[outer] - 0.5;
          const int side =
              part[outer] == 0 || (offset > 0 && part[outer] + 1 < lattice.points[outer]) ? 1 : -1;
          lines[outer][outer] += side;
          shares[outer] = offset * side;
        }
        prefetch(axis, lines[outer], uniform[axis]);
      }
      const double own = invert(axis, part, uniform[axis]);
      double place = own;
      for (int outer = axis + 1; outer < 3; ++outer) {
        if (lattice.points[outer] == 1) continue;
        const double change = invert(axis, lines[outer], uniform[axis]) - own;
        if (std::abs(change) < 2) place += shares[outer] * change;
      }
      part[axis] = static_cast<int>(own);
      fraction[axis] = std::min(std::max(place / parts, 0.0), 1.0);
    }
    return fraction;
  }

  /// The map fills each part evenly in r. This function moves a radial fraction of the box within its part,
  /// so that the part is filled evenly in volume.
  [[nodiscard]] TONKS_HOST_DEVICE double even_in_volume(const Grid& grid, double fraction) const {
    const int parts = lattice.points[0];
    const int part = std::min(static_cast<int>(fraction * parts), parts - 1);
    const double size = static_cast<double>(grid.cells[0]) / parts;
    return Metric(grid).by_volume(part * size, (part + 1) * size, fraction * parts - part) / grid.cells[0];
  }

 private:
  /// The table of one line along `axis`. `through` selects the line by its indices on the higher axes.
  [[nodiscard]] TONKS_HOST_DEVICE const double* line_of(int axis, const Index3& through) const {
    const i64 line = axis == 2   ? 0
                     : axis == 1 ? through[2]
                                 : i64{through[2]} * lattice.points[1] + through[1];
    return tables[axis] + line * (lattice.points[axis] + 1);
  }

  /// A 3D table is larger than the caches of a CPU, which would otherwise wait for one line after another.
  TONKS_HOST_DEVICE void prefetch([[maybe_unused]] int axis, [[maybe_unused]] const Index3& through,
                                  [[maybe_unused]] double uniform) const {
#ifndef __CUDA_ARCH__
    __builtin_prefetch(line_of(axis, through) + lattice.points[axis]);
    __builtin_prefetch(line_of(axis, through) + static_cast<int>(uniform * lattice.points[axis]));
#endif
  }

  /// F⁻¹(uniform) on one line, in units of lattice parts. The result is NaN if the density is 0 on the whole
  /// line.
  [[nodiscard]] TONKS_HOST_DEVICE double invert(int axis, const Index3& through, double uniform) const {
    const int parts = lattice.points[axis];
    const double* sum = line_of(axis, through);
    const double turned = uniform + sum[parts];
    constexpr double kBelowOne = 1 - 0x1p-48;
    const double wanted = std::min(turned - std::floor(turned), double{kBelowOne}) * sum[parts - 1];
    // A bisection. Its first two trials find the part at once where the density is uniform.
    const int guess = static_cast<int>(std::min(turned - std::floor(turned), double{kBelowOne}) * parts);
    int part = 0;
    for (int last = parts - 1, trial = 0; part < last; ++trial) {
      const int middle = trial < 2 ? std::min(std::max(guess - trial, part), last - 1) : (part + last) / 2;
      if (sum[middle] > wanted) {
        last = middle;
      } else {
        part = middle + 1;
      }
    }
    const double before = part > 0 ? sum[part - 1] : 0;
    // Stay below the upper end of the part, so that rounding cannot place a particle in an empty neighbour.
    return std::min(part + (wanted - before) / (sum[part] - before), (part + 1) * kBelowOne);
  }
};

}  // namespace tonks
