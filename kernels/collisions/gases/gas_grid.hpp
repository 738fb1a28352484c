// How a particle reads and changes a gas on the grid. The nodes inside objects hold no gas.
#pragma once

#include "core/grid/level_set.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// The linear weight of a corner, or 0 inside an object. The sum over the corners may be below 1.
TONKS_HOST_DEVICE double open_weight(const LevelSetView& shapes, const Corners& corners, int k) {
  const bool is_open =
      shapes.owner == nullptr || shapes.owner[shapes.grid.nodes().index(corners.node(k))] == 0;
  return is_open ? corners.weight(k) + 1e-12 : 0;
}

/// A node whose density is negative counts as empty.
TONKS_OUT_OF_LINE double gas_density_at(const LevelSetView& shapes, const double* density, Point point) {
  const Corners corners(shapes.grid, point);
  double sum = 0;
  double total = 0;
  for (int k = 0; k < corners.count(); ++k) {
    const double weight = open_weight(shapes, corners, k);
    sum += weight * std::max(density[shapes.grid.nodes().index(corners.node(k))], 0.0);
    total += weight;
  }
  return total > 0 ? sum / total : 0;
}

/// Adds `amount` to a tally (sign = 1), or subtracts it (sign = −1); see GasDensities::tally.
TONKS_OUT_OF_LINE void count_atoms(const LevelSetView& shapes, Point point, u64 amount, int sign,
                                   u64* tally) {
  const Corners corners(shapes.grid, point);
  scatter_to_corners(
      corners, amount, [&](int k) { return open_weight(shapes, corners, k); },
      [&](const Index3& node, u64 part) { atomic_add(tally[shapes.grid.nodes().index(node)], sign * part); });
}

}  // namespace tonks
