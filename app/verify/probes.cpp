// Bodies in an unbounded plasma, with kinetic electrons.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

/// √(T/(2π·m)) of electrons, in m/s, for a temperature in eV.
double thermal_flux_speed(double electronvolts) {
  return std::sqrt(electronvolts * kElementaryCharge / (2 * kPi * kElectronMass));
}

Measurements ambient_box(CaseRunner& runner, const Overrides& overrides) {
  runner.run("ambient_box", overrides, true);
  Measurements found;
  for (const std::string species : {"electrons", "ions"}) {
    found.push_back({"density of the " + species + " / n0",
                     mean_of(runner.last_array("fields", species + "_density")) / 1e12, 1, 0.01});
    found.push_back(
        {"their temperature in eV", mean_of(runner.last_array("fields", species + "_temperature")), 1, 0.01});
  }
  return found;
}

struct LangmuirProbe {
  bool is_sphere;
  double radius;  ///< in Debye lengths
  double volts;
  double gap = is_sphere ? 20 : 36;

  /// The current of the electrons, divided by their thermal current to the area of the probe.
  [[nodiscard]] double current(CaseRunner& runner) const {
    const int per_cell = is_sphere ? 750 : 350;
    const Table history =
        runner.run("langmuir_probe",
                   {is_sphere ? "grid.geometry=spherical" : "grid.geometry=cylindrical",
                    fmt::format("constants.radius={} * debye", radius), fmt::format("constants.V={}", volts),
                    fmt::format("constants.gap={} * debye", gap), fmt::format("time.steps={}", 500 * gap),
                    fmt::format("species.electrons.per_cell={}", per_cell),
                    fmt::format("species.ions.per_cell={}", per_cell)});
    const std::vector<double>& time = history["time"];
    const std::vector<double>& absorbed = history["electrons_absorbed_r_low"];
    const std::size_t first = time.size() / 3;
    const double size = radius * std::sqrt(kEpsilon0 / (1e12 * kElementaryCharge));
    const double area = is_sphere ? 4 * kPi * size * size : 2 * kPi * size;
    return (absorbed.back() - absorbed[first]) / (time.back() - time[first]) /
           (area * 1e12 * thermal_flux_speed(1));
  }
};

/// Laframboise, UTIAS Report 100 (1966), tables 5c and 6c, for Ti = Te.
Case laframboise(bool is_sphere) {
  const std::string shape = is_sphere ? "sphere" : "cylinder";
  return {"laframboise_" + shape, "the current to a " + shape + " at two radii and three voltages",
          [=](CaseRunner& runner) {
            const auto published = is_sphere ? std::array{3.632, 5.126, 8.460, 3.086, 3.957, 5.710}
                                             : std::array{2.2417, 2.750, 3.703, 2.151, 2.544, 3.231};
            Measurements found;
            for (const double radius : {2, 5}) {
              for (const double volts : {3, 5, 10})
                found.push_back({fmt::format("I/I0 at {} λ and {} V", radius, volts),
                                 LangmuirProbe{is_sphere, radius, volts}.current(runner),
                                 published.at(found.size()), 0.03});
            }
            LangmuirProbe doubled{is_sphere, 5, 5};
            doubled.gap = 2 * doubled.gap + doubled.radius;
            found.push_back(
                {"I/I0 at 5 λ and 5 V in twice the box", doubled.current(runner), found[4].measured, 0.01});
            return found;
          },
          Case::Length::full};
}

/// The balance of the currents of Laframboise's tables, for ions of 100 electron masses.
Measurements floating_sphere(CaseRunner& runner) {
  const auto potential = [&](int gap, int per_cell) {
    const Table history = runner.run(
        "langmuir_probe", {"constants.M=100 * m_e", "boundary.r_low={field='conductor', floating=true}",
                           "species.ions.subcycle=10", fmt::format("constants.gap={} * debye", gap),
                           "time.steps=60000", fmt::format("species.electrons.per_cell={}", per_cell),
                           fmt::format("species.ions.per_cell={}", per_cell)});
    return mean_after(history["r_low_potential"], 1.0 / 3);
  };
  const double first = potential(8, 250);
  return {{"floating potential in V", first, -1.447, 0.02},
          {"the same in twice the box", potential(18, 500), first, 0.01}};
}

/// A sphere that is far smaller than all Debye lengths, at the potential V. A photoelectron escapes if its
/// energy is above e·V. The currents per unit of area are those of the orbital-motion limit.
Measurements sunlit_sphere(CaseRunner& runner) {
  const auto net_current = [](double volts) {
    const double plasma = 1e7 * kElementaryCharge * thermal_flux_speed(5);
    return 20e-6 / 4 * (1 + volts / 2) * std::exp(-volts / 2) - plasma * (1 + volts / 5) +
           plasma * std::sqrt(kElectronMass / kProtonMass) * std::exp(-volts / 5);
  };
  double volts = 0;
  for (int bit = 4; bit > -20; --bit)
    volts += net_current(volts + std::ldexp(1, bit)) > 0 ? std::ldexp(1, bit) : 0;
  return {{"potential in V", mean_after(runner.run("sunlit_sphere")["sphere_potential"], 0.7), volts, 0.05}};
}

}  // namespace

std::vector<Case> probe_cases() {
  const auto box = [](const Overrides& overrides) {
    return [=](CaseRunner& runner) { return ambient_box(runner, overrides); };
  };
  return {{"ambient_rest", "an empty box fills through ambient sides", box({}), Case::Length::full},
          {"ambient_flow", "the same in a flow at Mach 4",
           box({"constants.mach=4", "time.steps=1500", "output.fields.average=1000"})},
          laframboise(true),
          laframboise(false),
          {"floating_sphere", "the floating potential of a sphere", floating_sphere, Case::Length::full},
          {"sunlit_sphere", "photoemission charges a sphere", sunlit_sphere, Case::Length::full}};
}

}  // namespace tonks
