#include "io/tables/fits.hpp"

#include <cmath>

#include "core/constants.hpp"

namespace tonks {
namespace {

using std::pow;

constexpr double kArgonMass = 39.948 * kAtomicMass;
constexpr double kArgonExcitation = 11.5;
constexpr double kArgonIonization = 15.8;

// Phelps and Petrović, Plasma Sources Sci. Technol. 8, R21 (1999).

double argon_elastic(double e) {
  const double slow = 6 / pow(1 + e / 0.1 + pow(e / 0.6, 2), 3.3);
  const double fast =
      1.1 * pow(e, 1.4) / ((1 + pow(e / 15, 1.2)) * std::sqrt(1 + pow(e / 5.5, 2.5) + pow(e / 60, 4.1)));
  return 1e-20 *
         (std::abs(slow - fast) + 0.05 / pow(1 + e / 10, 2) + 0.01 * pow(e, 3) / (1 + pow(e / 12, 6)));
}

double argon_excitation(double e) {
  const double above = e - kArgonExcitation;
  return 1e-20 * (0.034 * pow(above, 1.1) * (1 + pow(e / 15, 2.8)) / (1 + pow(e / 23, 5.5)) +
                  0.023 * above / pow(1 + e / 80, 1.9));
}

double argon_ionization(double e) {
  const double above = e - kArgonIonization;
  return 1e-20 * (970 * above / pow(70 + e, 2) + 0.06 * above * above * std::exp(-e / 9));
}

// Phelps, J. Appl. Phys. 76, 747 (1994), with the exponents of Donkó and others, Plasma Sources Sci. Technol.
// 30, 095017 (2021). The fits are of the laboratory energy, which is twice that in the centre of mass.

double argon_isotropic(double e) {
  const double laboratory = 2 * e;
  return 2e-19 / std::sqrt(laboratory) / (1 + laboratory) + 3e-19 * laboratory / pow(1 + laboratory / 3, 2);
}

double argon_backward(double e) {
  const double momentum_transfer = 1.15e-18 * pow(2 * e, -0.1) * pow(1 + 0.015 / (2 * e), 0.6);
  return (momentum_transfer - argon_isotropic(e)) / 2;
}

}  // namespace

Curve tabulate(const std::function<double(double)>& cross_section, double threshold, double highest) {
  constexpr double kLowest = 1e-4;
  const double first = threshold > 0 ? threshold : std::min(kLowest, highest / 2);
  Curve curve;
  if (threshold <= 0) curve.add(0, cross_section(first));
  curve.add(first, cross_section(first));
  for (int row = 1; curve.energies.back() < highest; ++row) {
    const double energy = std::min(kLowest * std::exp2(row / 32.0), highest);
    if (energy > first) curve.add(energy, cross_section(energy));
  }
  return curve;
}

LxcatFile builtin_argon(double highest) {
  LxcatFile file;
  const auto add = [&](Reaction reaction, const char* label, double (*fit)(double), double loss) {
    file.blocks.push_back({.reaction = reaction,
                           .ion = is_of_electrons(reaction) ? "" : "Ar^+",
                           .target = "Ar",
                           .label = label,
                           .loss = loss,
                           .target_mass = kArgonMass,
                           .ion_mass = kArgonMass,
                           .curve = tabulate(fit, loss, highest)});
  };
  add(Reaction::elastic, "Ar", argon_elastic, 0);
  add(Reaction::excitation, "Ar -> Ar*", argon_excitation, kArgonExcitation);
  add(Reaction::ionization, "Ar -> Ar^+", argon_ionization, kArgonIonization);
  add(Reaction::isotropic, "Ar^+ / Ar, isotropic", argon_isotropic, 0);
  add(Reaction::backward, "Ar^+ / Ar, backscat", argon_backward, 0);
  return file;
}

}  // namespace tonks
