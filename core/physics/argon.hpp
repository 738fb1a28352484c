// Analytic fits of the cross sections in argon. Energies are in eV, and cross sections in m².
#pragma once

#include <cmath>

#include "core/base/constants.hpp"

namespace tonks::argon {

inline constexpr double kMass = 39.948 * kAtomicMass;
inline constexpr double kExcitationEnergy = 11.5;
inline constexpr double kIonizationEnergy = 15.8;

// Electrons: Phelps and Petrović, Plasma Sources Sci. Technol. 8, R21 (1999).

inline double elastic(double e) {
  using std::pow;
  const double slow = 6 / pow(1 + e / 0.1 + pow(e / 0.6, 2), 3.3);
  const double fast =
      1.1 * pow(e, 1.4) / ((1 + pow(e / 15, 1.2)) * std::sqrt(1 + pow(e / 5.5, 2.5) + pow(e / 60, 4.1)));
  return 1e-20 *
         (std::abs(slow - fast) + 0.05 / pow(1 + e / 10, 2) + 0.01 * pow(e, 3) / (1 + pow(e / 12, 6)));
}

inline double excitation(double e) {
  using std::pow;
  const double above = e - kExcitationEnergy;
  return 1e-20 * (0.034 * pow(above, 1.1) * (1 + pow(e / 15, 2.8)) / (1 + pow(e / 23, 5.5)) +
                  0.023 * above / pow(1 + e / 80, 1.9));
}

inline double ionization(double e) {
  const double above = e - kIonizationEnergy;
  return 1e-20 * (970 * above / std::pow(70 + e, 2) + 0.06 * above * above * std::exp(-e / 9));
}

// Ar⁺ ions: Phelps, J. Appl. Phys. 76, 747 (1994), with the exponents of Donkó and others, Plasma Sources
// Sci. Technol. 30, 095017 (2021). `e` is the energy in the centre-of-mass frame. The fits use the laboratory
// energy, which is 2e.

inline double ion_isotropic(double e) {
  const double laboratory = 2 * e;
  return 2e-19 / std::sqrt(laboratory) / (1 + laboratory) +
         3e-19 * laboratory / std::pow(1 + laboratory / 3, 2);
}

inline double ion_backward(double e) {
  const double momentum_transfer = 1.15e-18 * std::pow(2 * e, -0.1) * std::pow(1 + 0.015 / (2 * e), 0.6);
  return (momentum_transfer - ion_isotropic(e)) / 2;
}

}  // namespace tonks::argon
