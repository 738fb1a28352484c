// Kinetic ions with Boltzmann electrons.
#include <fmt/format.h>

#include <span>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

constexpr double kArgonMass = 39.95 * kAtomicMass;

Measurements debye_shielding(CaseRunner& runner) {
  const Table history = runner.run("debye_shielding");
  Measurements found;
  for (const auto& [probe, r] : {std::pair{"near", 1.5}, {"middle", 2.5}, {"far", std::sqrt(13.0)}})
    found.push_back({fmt::format("potential in mV at {:.2g} λ", r),
                     1e3 * history[std::string(probe) + "_potential"][0], -2 * std::exp(1 - r) / r, 0.01});
  return found;
}

Measurements boltzmann_wave(CaseRunner& runner) {
  const double ion_frequency = electron_plasma_frequency(1e15) * std::sqrt(kElectronMass / kArgonMass);
  Measurements found;
  for (const double index : {1.0, 3.0}) {
    const Table history =
        runner.run("boltzmann_wave", {fmt::format("species.electrons.polytropic_index={}", index)});
    found.push_back({fmt::format("frequency / ωpi for γ = {}", index),
                     fit_standing_wave(mode_signal(history, "phi_1", ion_frequency), 0.2, 1).frequency,
                     std::sqrt(0.25 * index / (1 + 0.25 * index)), 0.01});
  }
  return found;
}

/// For cold ions at the Mach number M, with φ in Te/e and x in λ:
///   ½·φ′² = exp(φ) − 1 + M²·(√(1 − 2φ/M²) − 1).
Measurements boltzmann_sheath(CaseRunner& runner) {
  constexpr double kMach = 1.5;
  constexpr int kSubsteps = 1000;
  runner.run("boltzmann_sheath", {}, true);
  const std::vector<double> volts = runner.last_array("fields", "potential");
  const double wall = -std::log(std::sqrt(kArgonMass / (2 * kPi * kElectronMass)) / kMach);
  double worst = 1;
  double theory = wall;
  for (std::size_t node = 0; theory < -0.01; ++node) {
    if (const double ratio = volts.at(node) / (2 * theory); std::abs(ratio - 1) > std::abs(worst - 1))
      worst = ratio;
    for (int k = 0; k < kSubsteps; ++k)
      theory += 0.125 / kSubsteps *
                std::sqrt(2 * (std::expm1(theory) +
                               kMach * kMach * (std::sqrt(1 - 2 * theory / (kMach * kMach)) - 1)));
  }
  return {{"potential of the wall in V", volts[0], 2 * wall, 0.02},
          {"potential / theory at the worst node", worst, 1, 0.02}};
}

/// At the end of the run, cs·t is 100 λ. The means are over 20 λ.
Measurements plasma_expansion(CaseRunner& runner) {
  runner.run("plasma_expansion", {}, true);
  const std::vector<double> density = runner.last_array("fields", "ions_density");
  const std::vector<double> velocity = runner.last_array("fields", "ions_velocity");
  const double sound = std::sqrt(10 * kElementaryCharge / kProtonMass);
  Measurements found;
  for (const double place : {-0.5, 1.0, 2.5}) {
    const auto node = static_cast<std::size_t>(400 + 200 * place);
    double speed = 0;
    for (std::size_t k = node - 20; k <= node + 20; ++k) speed += velocity[3 * k] / 41;
    found.push_back({fmt::format("n/n0 at x = {} cs·t", place),
                     mean_of(std::span(density).subspan(node - 20, 41)) / 1e18, std::exp(-place - 1), 0.03});
    found.push_back({"v/cs there", speed / sound, 1 + place, 0.03});
  }
  return found;
}

}  // namespace

std::vector<Case> boltzmann_cases() {
  return {{"debye_shielding", "Boltzmann electrons shield a sphere", debye_shielding},
          {"boltzmann_wave", "the ion-acoustic wave with Boltzmann electrons", boltzmann_wave},
          {"boltzmann_sheath", "the planar sheath at a floating wall", boltzmann_sheath},
          {"plasma_expansion", "the self-similar expansion into a vacuum", plasma_expansion}};
}

}  // namespace tonks
