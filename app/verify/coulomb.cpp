// Coulomb collisions, against the Fokker–Planck equation. All decks have n = 10²⁰ m⁻³ and ln Λ = 10, except
// Higginson's.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

/// The mean over the nodes of a component of a species' temperature in the last field file, in eV.
double mean_temperature(const CaseRunner& runner, const std::string& species, int axis) {
  const std::vector<double> values = runner.last_array("fields", species + "_directional_temperature");
  double sum = 0;
  for (std::size_t k = axis; k < values.size(); k += 3) sum += values[k];
  return 3 * sum / static_cast<double>(values.size());
}

double electronvolts(const Table& history, const std::string& species, std::size_t row) {
  return history[species + "_kinetic_energy"][row] /
         (1.5 * kElementaryCharge * history[species + "_number"][row]);
}

/// The initial rates of a test particle (Trubnikov), with x = 10, the energy of the beam divided by the
/// temperature.
Measurements beam_slowing(CaseRunner& runner) {
  const double x = 10;
  const double slope = 2 * std::sqrt(x / kPi) * std::exp(-x);
  const double psi = std::erf(std::sqrt(x)) - slope;
  const double coupling = kElementaryCharge * kElementaryCharge / (4 * kPi * kEpsilon0 * kElectronMass);
  const double frequency =
      4 * kPi * coupling * coupling * 1e20 * 10 / std::pow(200 * kElementaryCharge / kElectronMass, 1.5);
  Measurements measurements;
  for (const int ratio : {1, 10}) {
    const Table history =
        runner.run("beam_slowing", {fmt::format("species.target.per_cell={}", 2000 / ratio)}, true);
    const double time = history["time"].back();
    const auto loss = [&](const char* column) {
      return (1 - history[column].back() / history[column][0]) / time;
    };
    const double across =
        (mean_temperature(runner, "beam", 1) + mean_temperature(runner, "beam", 2)) / (200 * time);
    const auto name = [=](const char* rate) { return fmt::format("{} in 1/s, weights 1:{}", rate, ratio); };
    measurements.insert(
        measurements.end(),
        {{name("slowing"), loss("beam_momentum_x"), 2 * psi * frequency, 0.03},
         {name("deflection"), across, 2 * ((1 - 0.5 / x) * psi + slope) * frequency, 0.03},
         {name("energy loss"), loss("beam_kinetic_energy"), 2 * (psi - slope) * frequency, 0.03}});
  }
  return measurements;
}

Case higginson(int ratio, Case::Length length) {
  return {fmt::format("higginson_{}", ratio),
          fmt::format("a beam of carbon ions relaxes, with the weights 1:{}", ratio),
          [=](CaseRunner& runner) -> Measurements {
            const Table history = runner.run("higginson", {fmt::format("constants.ratio={}", ratio)}, true);
            return {{"temperature along x in keV", mean_temperature(runner, "beam", 0) / 1e3, 6.15, 0.03},
                    {"change of the energy",
                     largest_change(history["kinetic_energy"]) / history["kinetic_energy"][0], 0, 1e-5,
                     Measurement::Test::absolute}};
          },
          length};
}

/// Spitzer's equation dTe/dt = ν·(Ti − Te) assumes Maxwellians, and the step weakens the collisions of the
/// slowest electrons. Both lower the exchange, so the tolerance is 15 %.
Measurements equilibration(CaseRunner& runner) {
  const Table history = runner.run("equilibration");
  return {{"cooling of the electrons in eV",
           electronvolts(history, "electrons", 0) -
               electronvolts(history, "electrons", history["time"].size() - 1),
           12 - 9.929, 0.15}};
}

/// The field heats the electrons, so each row is divided by its own collision time, which grows as T^1.5.
Measurements conductivity(CaseRunner& runner) {
  const Table history = runner.run("conductivity");
  std::vector<double> factors;
  for (std::size_t row = 0; row < history["time"].size(); ++row) {
    const double collision_time = 10.881e-9 * std::pow(electronvolts(history, "electrons", row) / 10, 1.5);
    factors.push_back(history["electrons_momentum_x"][row] /
                      (history["electrons_number"][row] * kElementaryCharge * 13 * collision_time));
  }
  return {{"conductivity over n e^2 tau/m", mean_after(factors, 0.4), 32 / (3 * kPi), 0.05}};
}

}  // namespace

std::vector<Case> coulomb_cases() {
  using enum Case::Length;
  return {{"beam_slowing", "a beam of electrons slows down in a plasma", beam_slowing},
          higginson(10, usual),
          higginson(1, full),
          {"equilibration", "electrons and ions reach one temperature", equilibration},
          {"conductivity", "the conductivity of electrons on fixed ions", conductivity, full}};
}

}  // namespace tonks
