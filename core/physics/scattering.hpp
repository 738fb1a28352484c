// What comes out of a collision. Each `uniform` is a random number in (0, 1).
#pragma once

#include <cmath>

#include "core/constants.hpp"
#include "core/vec.hpp"

namespace tonks {

/// A unit vector whose z is `cosine`, at a fraction of a turn about that axis.
TONKS_HOST_DEVICE Vec3<double> direction(double cosine, double turn) {
  const double sine = std::sqrt((1 - cosine) * (1 + cosine));
  return {{sine * std::cos(2 * kPi * turn), sine * std::sin(2 * kPi * turn), cosine}};
}

TONKS_HOST_DEVICE Vec3<double> any_direction(double uniform, double turn) {
  return direction(1 - 2 * uniform, turn);
}

/// A vector, turned so that what was its z points along a unit `axis`.
TONKS_HOST_DEVICE Vec3<double> about(const Vec3<double>& axis, const Vec3<double>& vector) {
  // A mirror that takes z to the axis or to its opposite, whichever is further.
  const double sign = axis[2] < 0 ? -1 : 1;
  const Vec3<double> normal{{axis[0], axis[1], axis[2] + sign}};
  return -sign * multiply_add(-dot(normal, vector) / (1 + sign * axis[2]), normal, vector);
}

/// A velocity from a Maxwellian, in thermal speeds, by the method of Box and Muller. Seven digits are plenty.
TONKS_HOST_DEVICE Vec3<double> maxwellian_velocity(const std::array<double, 4>& uniform) {
  const auto radius = [&](int k) { return std::sqrt(-2 * std::log(static_cast<float>(uniform[k]))); };
  const auto angle = [&](int k) { return static_cast<float>(2 * kPi * uniform[k]); };
  return {{radius(0) * std::cos(angle(1)), radius(0) * std::sin(angle(1)), radius(2) * std::cos(angle(3))}};
}

/// How the two electrons of an ionisation share the energy that is left, and where they go.
struct Sharing {
  enum class Rule { equal, uniform, opal };

  Rule rule = Rule::equal;
  double opal_energy = 0;
  /// Whether they leave as from a collision of two free electrons, instead of in any directions.
  bool binary = false;

  /// The new electron's part of `energy`. Opal, Peterson and Beaty (J. Chem. Phys. 55, 4100) found its
  /// spectrum to go as 1/(1 + (E/opal_energy)²).
  [[nodiscard]] TONKS_HOST_DEVICE double part(double energy, double uniform) const {
    if (rule == Rule::equal || energy <= 0) return 0.5;
    if (rule == Rule::uniform) return uniform;
    return opal_energy / energy * std::tan(uniform * std::atan(energy / (2 * opal_energy)));
  }
};

}  // namespace tonks
