#pragma once

#include <array>
#include <cmath>

#include "core/base/enum_names.hpp"
#include "core/base/portable.hpp"

namespace tonks {

/// How the two electrons of an ionisation share the energy that is left, and where they go.
struct EnergySharing {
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

inline constexpr auto kSharingRuleNames =
    std::to_array<Named<EnergySharing::Rule>>({{EnergySharing::Rule::equal, "equal"},
                                               {EnergySharing::Rule::uniform, "uniform"},
                                               {EnergySharing::Rule::opal, "opal"}});

}  // namespace tonks
