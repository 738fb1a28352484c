// Physical constants in SI units, from CODATA 2018.
#pragma once

#include <numbers>

namespace tonks {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kSpeedOfLight = 299792458.0;
inline constexpr double kElementaryCharge = 1.602176634e-19;
inline constexpr double kElectronMass = 9.1093837015e-31;
inline constexpr double kProtonMass = 1.67262192369e-27;
inline constexpr double kDeuteronMass = 3.3435837724e-27;
inline constexpr double kAlphaMass = 6.6446573357e-27;
inline constexpr double kAtomicMass = 1.66053906660e-27;
inline constexpr double kEpsilon0 = 8.8541878128e-12;
inline constexpr double kMu0 = 1.25663706212e-6;
inline constexpr double kReducedPlanck = 1.054571817e-34;
inline constexpr double kBoltzmann = 1.380649e-23;

}  // namespace tonks
