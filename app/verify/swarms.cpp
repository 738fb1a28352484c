// Swarm tests of the collisions. The expected values for the model gases come from Nolan and others (J. Phys.
// D 30, 2865) and White and others (J. Phys. D 30, 810), as listed in the benchmarks of LoKI-MC (Dias and
// others, 2022).
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

/// The time average of a column per real particle. The weight in the deck must be 1.
double per_particle(const Table& history, const std::string& species, const char* column, double after) {
  return mean_after(history[species + column], after) / mean_after(history[species + "_count"], after);
}

Case reid(int townsends, double energy, double drift) {
  return {fmt::format("reid_{}", townsends), fmt::format("electrons in Reid's ramp gas at {} Td", townsends),
          [=](CaseRunner& runner) -> Measurements {
            const Table history = runner.run("reid_ramp", {fmt::format("constants.Td={}", townsends)});
            return {{"mean energy in eV",
                     per_particle(history, "electrons", "_kinetic_energy", 0.2) / kElementaryCharge, energy,
                     0.01},
                    {"drift in m/s", per_particle(history, "electrons", "_momentum_x", 0.2) / kElectronMass,
                     drift, 0.01}};
          }};
}

/// Two-term theory knows only the cross section for momentum transfer. So the drift hardly depends on ξ.
Measurements reid_anisotropic(CaseRunner& runner) {
  const Table history = runner.run(
      "reid_ramp", {"collisions.swarm.scattering=okhrimovskyy", "collisions.swarm.anisotropy=0.6"});
  return {{"drift in m/s", per_particle(history, "electrons", "_momentum_x", 0.2) / kElectronMass, 6.833e4,
           0.015}};
}

Case lucas_saelee(const std::string& name, const Overrides& gas, double rate, double energy,
                  Case::Length length) {
  return {
      "lucas_saelee_" + name, fmt::format("a swarm that {} in a model gas", rate > 0 ? "grows" : "decays"),
      [=](CaseRunner& runner) -> Measurements {
        const Table history = runner.run("lucas_saelee", gas);
        constexpr double kSettled = 0.35;
        const std::vector<double>& time = history["time"];
        const std::vector<double>& count = history["electrons_count"];
        const auto first = static_cast<std::size_t>(kSettled * static_cast<double>(time.size()));
        return {{"growth rate in 1/s",
                 (count.back() - count[first]) / (mean_after(count, kSettled) * (time.back() - time[first])),
                 rate, 0.03},
                {"mean energy in eV",
                 per_particle(history, "electrons", "_kinetic_energy", kSettled) / kElementaryCharge, energy,
                 0.02}};
      },
      length};
}

Overrides attaching(double a, double p, int electrons) {
  return {"constants.F=0", fmt::format("constants.a={}", a), fmt::format("constants.p={}", p),
          fmt::format("species.electrons.density={}", electrons)};
}

Measurements ion_relaxation(CaseRunner& runner) {
  const Table history = runner.run("ion_relaxation");
  return {{"temperature in K", per_particle(history, "ions", "_kinetic_energy", 0.5) / (1.5 * kBoltzmann),
           300, 0.01}};
}

/// The expected values are from an independent Monte Carlo program with the same cross sections, and have a
/// statistical error of up to 0.7 %. The error of the time step is smaller at the higher pressures.
Measurements argon_multiplication(CaseRunner& runner) {
  struct Gap {
    double torr;
    int volts;
    double multiplication;
    double step;  ///< times the gas density
    int nanoseconds;
  };
  Measurements measurements;
  for (const Gap& gap : {Gap{0.3, 200, 12.17, 1e10, 60},
                         {0.5, 150, 11.57, 1e10, 90},
                         {1, 150, 12.12, 5e10, 130},
                         {2, 180, 15.21, 5e10, 180}}) {
    const Table history = runner.run(
        "argon_multiplication",
        {fmt::format("constants.p={} Torr", gap.torr), fmt::format("constants.V={}", gap.volts),
         fmt::format("time.step={} / N", gap.step), fmt::format("time.end={} ns", gap.nanoseconds)});
    measurements.push_back(
        {fmt::format("M at {} Torr cm", gap.torr),
         history["electrons_in_argon_ionization"].back() / history["electrons_emitted_x_low"].back(),
         gap.multiplication, 0.02});
  }
  return measurements;
}

}  // namespace

std::vector<Case> swarm_cases() {
  using enum Case::Length;
  return {reid(1, 0.1015, 1.271e4),
          reid(12, 0.2693, 6.833e4),
          reid(24, 0.4085, 8.878e4),
          {"reid_anisotropic", "the same at 12 Td, with forward scattering", reid_anisotropic, full},
          lucas_saelee("f1", {}, 2420, 4.97, usual),
          lucas_saelee("f0.5", {"constants.F=0.5", "species.electrons.density=15000"}, 1330, 5.22, full),
          lucas_saelee("p0.5", attaching(5e-4, 0.5, 60000), -1620, 5.44, full),
          lucas_saelee("p-0.5", attaching(2e-3, -0.5, 60000), -1190, 5.56, full),
          lucas_saelee("p-1", attaching(8e-3, -1, 60000), -2600, 5.73, full),
          {"ion_relaxation", "ions take on the temperature of their gas", ion_relaxation},
          {"argon_multiplication", "the multiplication of electrons across a gap of argon",
           argon_multiplication, full}};
}

}  // namespace tonks
