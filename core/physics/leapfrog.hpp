// The leapfrog scheme: positions at whole steps, velocities halfway between them.
// `impulse_per_field` is the change of velocity that a unit field makes in half a step.
#pragma once

#include "core/base/vec.hpp"
#include "core/physics/position.hpp"

namespace tonks {

/// v(n − ½) to v(n), and v(n) to v(n + ½), of one component.
template <class Real>
TONKS_HOST_DEVICE Real half_kick(Real velocity, Real field, Real impulse_per_field) {
  return multiply_add(impulse_per_field, field, velocity);
}

/// v(n − ½) to v(n + ½) of one component, with a single rounding.
template <class Real>
TONKS_HOST_DEVICE Real kick(Real velocity, Real field, Real impulse_per_field) {
  return multiply_add(2 * impulse_per_field, field, velocity);
}

/// x(n) to x(n + 1) of one component, with v(n + ½).
template <class Real>
TONKS_HOST_DEVICE Fraction<Real> drift(Fraction<Real> position, Real velocity, Real counts_per_velocity) {
  return position + to_displacement(velocity * counts_per_velocity);
}

}  // namespace tonks
