#include "app/benchmark/workloads.hpp"

#include <fmt/format.h>

#include "core/base/constants.hpp"
#include "io/data/builtin_sets.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

Measurements conservation(const Table& history) {
  return {
      {"the change of the count", largest_change(history["electrons_count"]), 0, 0, Test::absolute},
      {"the change of the energy", largest_change(history["total_energy"]) / history["total_energy"][0], 0,
       0.02, Test::absolute},
      {"the change of the field", largest_change(history["field_energy"]) / history["field_energy"].back(),
       1e-3, 0, Test::at_least}};
}

/// Particles that did not move would also conserve energy. So this checks that the longest mode of the noise
/// oscillates at the Bohm–Gross frequency, ω² = ωp²·(1 + 3·k²·λD²). Any oscillation at ω satisfies
///   φ(t − T) + φ(t + T) = 2·cos(ωT)·φ(t),
/// which gives cos(ωT) by least squares. Here T = 100·dt, ωp·dt = 0.1 and λD = dx. The leapfrog scheme raises
/// ωp·T from 10 to 10.004.
Measurement oscillation(const Table& history, const std::string& mode, int cells) {
  const std::vector<std::complex<double>> potential = history.mode(mode);
  const auto rows = static_cast<std::size_t>(100 / history["step"][1]);
  double product = 0;
  double square = 0;
  for (std::size_t i = rows; i + rows < potential.size(); i += rows) {
    product += std::real((potential[i - rows] + potential[i + rows]) * std::conj(potential[i]));
    square += 2 * std::norm(potential[i]);
  }
  const double k = 2 * kPi / cells;
  return {"the cosine of the plasma oscillation over 100 steps", product / square,
          std::cos(10.004 * std::sqrt(1 + 3 * k * k)), 0.03 + 3 * k, Test::absolute};
}

/// The elastic collision frequency of Maxwellian electrons at T = 10 eV, in argon at 10 Pa and 350 K:
///   ν = n·√(8T/(πm))·∫x·exp(−x)·σ(x·T) dx,   in 1/s.
double elastic_frequency() {
  const Curve elastic = builtin_argon(1000).blocks[0].curve;
  double integral = 0;
  for (int i = 0; i < 2000; ++i) integral += 0.01 * (0.01 * i) * std::exp(-0.01 * i) * elastic.at(0.1 * i);
  return 10 / (kBoltzmann * 350) * std::sqrt(80 * kElementaryCharge / (kPi * kElectronMass)) * integral;
}

Overrides sized(int cells, int steps) {
  return {fmt::format("constants.cells={}", cells), fmt::format("time.steps={}", steps)};
}

}  // namespace

Workload thermal_workload(int dimensions, int cells, int steps) {
  const Workload workload{
      fmt::format("thermal{}d", dimensions), sized(cells, steps),
      [=](const CaseRunner& /*runner*/, const Table& history) {
        Measurements found = conservation(history);
        // In a smaller box even the longest mode is Landau damped. A shorter run cannot measure it.
        if (cells >= 40 && steps >= 200)
          found.push_back(oscillation(history, dimensions == 2 ? "phi_0_1" : "phi_0_1_0", cells));
        return found;
      }};
  return workload.with(
      {dimensions == 2 ? "output.history.modes=[[0, 1]]" : "output.history.modes=[[0, 1, 0]]"});
}

Workload round_workload(int cells, int steps) {
  const Workload workload{
      "round_plasma", sized(cells, steps), [](const CaseRunner& /*runner*/, const Table& history) {
        Measurements found = conservation(history);
        found[0] = {"the change of the number", largest_change(history["electrons_number"]), 0, 0,
                    Test::absolute};
        found.push_back({"the merged particles", history["electrons_merged"].back(), 1, 0, Test::at_least});
        return found;
      }};
  return workload.with({"grid.size=['cells * debye', 'cells * debye']", "species.electrons.loading=random",
                        "output={history.every=100}"});
}

Workload beam_workload(int cells, int steps) {
  return thermal_workload(2, cells, steps).with({"species.electrons.drift=['5 * debye * omega_p', 0, 0]"});
}

Workload clustered_workload(int cells, int steps) {
  const std::string density = "'abs(x / L - 0.5) < 0.05 && abs(y / L - 0.5) < 0.05 ? n0 : n0 / 891'";
  const Workload workload{"thermal2d", sized(cells, steps),
                          [](const CaseRunner& /*runner*/, const Table& history) {
                            Measurements found = conservation(history);
                            // The electrons that leave the cluster form a sheath around it. The field energy
                            // of the sheath stays small.
                            found.push_back({"the field's part of the energy",
                                             history["field_energy"].back() / history["total_energy"][0],
                                             1e-4, 0.1, Test::between});
                            return found;
                          }};
  return workload.with(
      {"species.electrons.density=" + density, "species.electrons.loading=quiet",
       "species.ions={particle='proton', mobile=false, per_cell=64, loading='quiet', density=" + density +
           "}"});
}

Workload discharge_workload(int cells, int steps) {
  const Workload workload{
      "thermal2d", sized(cells, steps),
      [](const CaseRunner& /*runner*/, const Table& history) -> Measurements {
        const auto last = [&](const char* column) { return history[column].back(); };
        const double spent =
            kElementaryCharge * (11.5 * last("gas_excitation") + 15.8 * last("gas_ionization"));
        const double absorbed =
            last("electrons_absorbed_energy_x_low") + last("electrons_absorbed_energy_x_high");
        const double electrons = history["electrons_kinetic_energy"][0] / (15 * kElementaryCharge);
        return {{"the energy that went to the gas",
                 history["total_energy"][0] - last("total_energy") - absorbed, spent, 0.03},
                // Collisions cool the electrons and create new electrons, each by about 10 %.
                {"the elastic collisions over those at 10 eV",
                 last("gas_elastic") / (electrons * elastic_frequency() * last("time")), 1, 0.1}};
      }};
  return workload.with(
      {"fields.external_B=[0, 0, '10 mT']", "boundary={x_low.field='conductor', x_high.field='conductor'}",
       "species.ions={charge='q_e', mass='39.948 amu', weight='n0 * debye^2 / 64', subcycle=10}",
       "gas.argon={mass='39.948 amu', temperature='350 K', pressure='10 Pa'}",
       "collisions.gas={species='electrons', gas='argon', cross_sections='builtin:argon', ions='ions'}"});
}

/// Collisions are rare in this plasma. So the check is that they keep the energy and the momentum, and leave
/// the plasma oscillation alone. tonks-verify checks their rates.
Workload coulomb_workload(int cells, int steps) {
  return thermal_workload(2, cells, steps).with({"coulomb.ee.species=electrons"});
}

Workload turner_workload() {
  data_file("electron_elastic.csv");
  data_file("case1_density.dat");
  return {"turner_case1",
          {},
          [](const CaseRunner& runner, const Table& /*history*/) { return judge_turner(runner, 1); },
          0,
          true};
}

}  // namespace tonks
