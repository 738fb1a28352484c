// What comes out of a collision. Each `uniform` is a random number in (0, 1).
#pragma once

#include <cmath>

#include "core/base/constants.hpp"
#include "core/base/vec.hpp"

namespace tonks {

/// Of a fraction of a turn.
template <class Real>
TONKS_HOST_DEVICE std::array<Real, 2> sine_and_cosine(Real turn) {
#ifdef __CUDA_ARCH__
  std::array<Real, 2> both;
  sincospi(2 * turn, &both[0], &both[1]);
  return both;
#else
  return {std::sin(static_cast<Real>(2 * kPi) * turn), std::cos(static_cast<Real>(2 * kPi) * turn)};
#endif
}

/// The sine and the cosine of an angle about an axis.
using Azimuth = std::array<double, 2>;

/// A unit vector whose z is `cosine`.
TONKS_HOST_DEVICE Vec3<double> direction(double cosine, const Azimuth& azimuth) {
  const double sine = std::sqrt((1 - cosine) * (1 + cosine));
  return {{sine * azimuth[1], sine * azimuth[0], cosine}};
}

/// A vector, turned so that what was its z points along a unit `axis`.
TONKS_HOST_DEVICE Vec3<double> about(const Vec3<double>& axis, const Vec3<double>& vector) {
  // A mirror that takes z to the axis or to its opposite, whichever is further.
  const double sign = axis[2] < 0 ? -1 : 1;
  const Vec3<double> normal{{axis[0], axis[1], axis[2] + sign}};
  return -sign * multiply_add(-dot(normal, vector) / (1 + sign * axis[2]), normal, vector);
}

/// A velocity from a Maxwellian, in thermal speeds, by the method of Box and Muller. Seven digits are plenty.
TONKS_HOST_DEVICE Vec3<float> maxwellian_velocity(const std::array<double, 4>& uniform) {
  const auto radius = [&](int k) { return std::sqrt(-2 * std::log(static_cast<float>(uniform[k]))); };
  const auto [sine, cosine] = sine_and_cosine(static_cast<float>(uniform[1]));
  return {
      {radius(0) * cosine, radius(0) * sine, radius(2) * sine_and_cosine(static_cast<float>(uniform[3]))[1]}};
}

}  // namespace tonks
