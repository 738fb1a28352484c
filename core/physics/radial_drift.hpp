// The free flight on a round grid (Boris 1970; Birdsall and Langdon, section 15.11). A particle at the radius
// r moves on a straight line, by d along r and by t across r. It reaches the radius
//   r′ = √(x² + t²), with x = r + d.
// Its velocity is then rotated into the directions of the new position:
//   u_r′ = (x·u_r + t·u_t)/r′,   u_t′ = u_t·r/r′.
// This keeps the speed and the angular momentum r·u_t, and has no singularity on the axis. All quantities are
// computed as small changes, so that the rounding errors of many steps have no bias.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/vec.hpp"

namespace tonks {

/// Vectors are in the order (r, z, θ). On a spherical grid, the component z is tangential too.
template <class Real>
struct RadialDrift {
  Real spherical;     ///< 1 on a spherical grid, and 0 on a cylindrical grid
  Vec3<Real> across;  ///< t
  Real bend;          ///< r′ − x
  Real shift;         ///< r′ − r
  Real inverse;       ///< 1/r′, or 0 for r′ = 0

  /// `radius` and the displacement `path` have the same unit.
  TONKS_HOST_DEVICE RadialDrift(Real radius, const Vec3<Real>& path, Real is_spherical)
      : spherical(is_spherical), across{{0, spherical * path[1], path[2]}} {
    const Real x = radius + path[0];
    const Real square = multiply_add(across[1], across[1], across[2] * across[2]);
    const Real next = std::sqrt(multiply_add(x, x, square));
    const Real sum = next + std::abs(x);
    const Real common = 1 / (next * sum + std::numeric_limits<Real>::min());  // one division serves both
    inverse = common * sum;
    bend = multiply_add(square, common * next, std::abs(x) - x);
    shift = path[0] + bend;
  }

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<Real> rotated(const Vec3<Real>& u) const {
    const Real gain = multiply_add(across[1], u[1], multiply_add(across[2], u[2], -bend * u[0]));
    const Real loss = -shift * inverse;
    return {{multiply_add(gain, inverse, u[0]), multiply_add(spherical * loss, u[1], u[1]),
             multiply_add(loss, u[2], u[2])}};
  }
};

}  // namespace tonks
