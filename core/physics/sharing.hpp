#pragma once

#include <cmath>

#include "core/portable.hpp"

namespace tonks {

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
