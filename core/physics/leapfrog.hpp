// The leapfrog scheme. Positions are known at whole steps, and velocities at half steps:
//   v(n + ½) = v(n − ½) + (q/m)·E(n)·dt
//   x(n + 1) = x(n) + v(n + ½)·dt
// `impulse_per_field` is q·dt/2m in the units of the kernels. Each function advances one component.
#pragma once

#include "core/base/vec.hpp"
#include "core/physics/position.hpp"

namespace tonks {

/// Advances v(n − ½) to v(n), or v(n) to v(n + ½).
template <class Real>
TONKS_HOST_DEVICE Real half_kick(Real velocity, Real field, Real impulse_per_field) {
  return multiply_add(impulse_per_field, field, velocity);
}

/// Advances v(n − ½) to v(n + ½), with a single rounding.
template <class Real>
TONKS_HOST_DEVICE Real kick(Real velocity, Real field, Real impulse_per_field) {
  return multiply_add(2 * impulse_per_field, field, velocity);
}

/// Advances x(n) to x(n + 1) with v(n + ½). The position is in fixed point; see position.hpp.
template <class Real>
TONKS_HOST_DEVICE Fraction<Real> drift(Fraction<Real> position, Real velocity, Real counts_per_velocity) {
  return position + to_displacement(velocity * counts_per_velocity);
}

}  // namespace tonks
