#pragma once

#include <bit>

#include "core/base/vec.hpp"
#include "core/physics/relativity.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// The largest speeds among some particles. Each member holds the bits of a double. Such bits have the order
/// of the values, if the values are not negative. The bits of NaN are the largest.
struct SpeedExtremes {
  u64 square;  ///< of the stored velocity, in the units of Scales
  u64 cells;   ///< the cells crossed in one push, along any one axis

  TONKS_HOST_DEVICE void include(const Vec3<double>& u, const Vec3<double>& cells_per_velocity,
                                 double inverse_c_squared) {
    atomic_max(square, std::bit_cast<u64>(std::abs(dot(u, u))));
    double most = 0;
    for (int axis = 0; axis < 3; ++axis) most = std::max(most, std::abs(u[axis] * cells_per_velocity[axis]));
    if (inverse_c_squared > 0) most /= lorentz_factor(u, inverse_c_squared);
    if (std::isfinite(most)) atomic_max(cells, std::bit_cast<u64>(most));
  }

  void include(const SpeedExtremes& other) {
    square = std::max(square, other.square);
    cells = std::max(cells, other.cells);
  }
};

}  // namespace tonks
