// Maps the unit cube onto the box so that even points take on a density: z by the sums of the planes,
// then y within that plane, then x within that row. The map is smooth, so a quiet start stays quiet.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/base/formula.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

/// For each axis, one line after another: the running sums of the density along it, and then its turn.
///
/// The points of a periodic line are turned, as on a ring, by as much as its centre of mass is off the mean
/// of all lines'. Otherwise an oblique ripple would slide each line as a whole, and a lattice of few
/// particles to a cell would turn that into waves that the deck did not ask for.
std::array<std::vector<double>, 3> tabulate_density(const Grid& grid, const Formula& density,
                                                    const Extent& lattice);

std::array<std::vector<double>, 3> tabulate_masses(std::vector<double> masses, const Extent& lattice,
                                                   const std::array<bool, 3>& bounded);

/// About the size of these tables.
inline i64 density_map_bytes(const Extent& lattice) {
  return 8 * (lattice.count() + 2 * lattice.count() / lattice.points[0]);
}

struct DensityMap {
  Extent lattice;
  std::array<const double*, 3> tables;

  /// Fractions of the box.
  TONKS_HOST_DEVICE std::array<double, 3> operator()(const std::array<double, 6>& uniform) const {
    std::array<double, 3> fraction = {uniform[0], uniform[1], uniform[2]};
    Index3 part{};
    for (int axis = 2; axis >= 0; --axis) {
      const int parts = lattice.points[axis];
      if (parts == 1) continue;
      const double own = invert(axis, part, uniform[axis]);
      double place = own;
      for (int outer = axis + 1; outer < 3; ++outer) {
        if (lattice.points[outer] == 1) continue;
        // Between the middles of two lines the map is interpolated, unless the density jumps there.
        const double offset = fraction[outer] * lattice.points[outer] - part[outer] - 0.5;
        const int side = part[outer] == 0 || (offset > 0 && part[outer] + 1 < lattice.points[outer]) ? 1 : -1;
        Index3 beside = part;
        beside[outer] += side;
        const double change = invert(axis, beside, uniform[axis]) - own;
        if (std::abs(change) < 2) place += offset * side * change;
      }
      part[axis] = static_cast<int>(own);
      fraction[axis] = std::min(std::max(place / parts, 0.0), 1.0);
    }
    return fraction;
  }

 private:
  /// The place, in parts, on the line along `axis` through the outer axes' parts. NaN if it is empty.
  [[nodiscard]] TONKS_HOST_DEVICE double invert(int axis, const Index3& through, double uniform) const {
    const int parts = lattice.points[axis];
    const i64 line = axis == 2   ? 0
                     : axis == 1 ? through[2]
                                 : i64{through[2]} * lattice.points[1] + through[1];
    const double* sum = tables[axis] + line * (parts + 1);
    const double turned = uniform + sum[parts];
    constexpr double kBelowOne = 1 - 0x1p-48;
    const double wanted = std::min(turned - std::floor(turned), double{kBelowOne}) * sum[parts - 1];
    int part = 0;
    for (int last = parts - 1; part < last;) {
      const int middle = (part + last) / 2;
      if (sum[middle] > wanted) {
        last = middle;
      } else {
        part = middle + 1;
      }
    }
    const double before = part > 0 ? sum[part - 1] : 0;
    // Short of the part's end, so that rounding cannot lead into an empty neighbour.
    return std::min(part + (wanted - before) / (sum[part] - before), (part + 1) * kBelowOne);
  }
};

}  // namespace tonks
