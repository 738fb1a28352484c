#pragma once

#include <array>
#include <cmath>

#include "core/base/enum_names.hpp"
#include "core/base/portable.hpp"

namespace tonks {

/// How the two electrons of an ionisation divide the remaining energy, and in which directions they leave.
struct EnergySharing {
  enum class Rule { equal, uniform, opal };

  Rule rule = Rule::equal;
  double opal_energy = 0;
  /// If true, the directions follow from a binary collision of two free electrons. If false, they are
  /// isotropic.
  bool binary = false;

  /// The fraction of the remaining `energy` E that the ejected electron receives. Opal, Peterson and Beaty
  /// (J. Chem. Phys. 55, 4100 (1971)) found the spectrum 1/(1 + (Eₛ/w)²), where w is `opal_energy`. Inverse
  /// transform sampling on [0, E/2] gives
  ///   Eₛ = w·tan(uniform·atan(E/(2w))).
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
