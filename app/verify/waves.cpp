// Waves. The expected values are roots of the continuum dispersion relations, in units of ωp.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/verify/case.hpp"

namespace tonks {
namespace {

/// A cold plasma oscillation. The perturbation has one wavelength along each axis for which `mode` is 1.
Case oscillation(const std::string& name, const std::vector<int>& mode) {
  std::vector<int> cells;
  std::vector<std::string> phase;
  for (std::size_t axis = 0; axis < mode.size(); ++axis) {
    cells.push_back(mode[axis] == 1 ? 40 : 4);
    if (mode[axis] == 1) phase.emplace_back(1, "xyz"[axis]);
  }
  const Overrides overrides{
      fmt::format("grid.cells=[{}]", fmt::join(cells, ",")),
      fmt::format("grid.size=[{}]", fmt::join(std::vector<std::string>(mode.size(), "'L'"), ",")),
      fmt::format("species.electrons.density=n0 * (1 + 1e-3 * cos(kx * ({})))", fmt::join(phase, " + ")),
      "species.electrons.per_cell=4",
      fmt::format("output={{history.modes=[[{}]], fields.enabled=false}}", fmt::join(mode, ","))};
  return {"oscillation_" + name,
          fmt::format("cold plasma oscillation in {}D, mode [{}]", mode.size(), fmt::join(mode, ", ")),
          [=](CaseRunner& runner) -> Measurements {
            const Signal signal =
                mode_signal(runner.run("plasma_oscillation", overrides),
                            fmt::format("phi_{}", fmt::join(mode, "_")), electron_plasma_frequency(1e16));
            return {{"frequency / ωp", fit_standing_wave(signal, 0.3, 3).frequency, 1, 0.01}};
          }};
}

/// The fit window starts when the more strongly damped roots have decayed, and ends before particle trapping
/// begins. `start` and `end` are in units of 1/ωp.
struct Landau {
  Wave theory;
  double rate_tolerance;
  double start;
  double end;

  [[nodiscard]] Measurements judge(const Table& history, const std::string& mode) const {
    const Signal signal = mode_signal(history, mode, electron_plasma_frequency(1e15));
    const Wave wave = fit_standing_wave(signal.between(start, end), 0.5, 3);
    return {{"frequency / ωp", wave.frequency, theory.frequency, 0.01},
            {"rate / ωp", wave.rate, theory.rate, rate_tolerance}};
  }
};

constexpr Landau kLandau03{{1.15985, -0.0126204}, 0.10, 5, 30};
constexpr Landau kLandau04{{1.28506, -0.066128}, 0.03, 4, 20};
constexpr Landau kLandau05{{1.41566, -0.153359}, 0.03, 4, 15};

Case landau(const std::string& name, const std::string& description, const std::string& deck,
            const std::string& mode, const Landau& expected, const Overrides& overrides,
            Case::Length length = Case::Length::usual) {
  return {name, "Landau damping at " + description,
          [=](CaseRunner& runner) { return expected.judge(runner.run(deck, overrides), mode); }, length};
}

Case landau_with(const std::string& name, const std::string& description, const Overrides& overrides) {
  return landau("landau_" + name, "kλD = 0.5, " + description, "landau", "phi_1", kLandau05, overrides);
}

Case ion_acoustic(const std::string& name, const std::string& description, int subcycle) {
  return {
      name, description, [=](CaseRunner& runner) -> Measurements {
        const Table history = runner.run("ion_acoustic", {fmt::format("species.ions.subcycle={}", subcycle)});
        // By ωp·t = 25, the plasma oscillation of the electrons has been damped.
        const Signal signal = mode_signal(history, "phi_1", electron_plasma_frequency(1e15)).between(25, 400);
        return {{"frequency / ωp", fit_standing_wave(signal, 0.01, 0.3).frequency, 0.0494161, 0.02}};
      }};
}

Measurements upper_hybrid(CaseRunner& runner) {
  const Signal signal = mode_signal(runner.run("upper_hybrid"), "phi_1", electron_plasma_frequency(1e16));
  return {{"frequency / ωp", fit_standing_wave(signal, 0.3, 3).frequency, 1.17847, 0.005}};
}

Measurements bernstein(CaseRunner& runner) {
  const Signal signal = mode_signal(runner.run("bernstein"), "phi_1", electron_plasma_frequency(1e15) / 2);
  const auto band = [&](int number, double expected) -> Measurement {
    return {fmt::format("band {} / ωc", number), fit_standing_wave(signal, number, number + 1).frequency,
            expected, 0.02};
  };
  return {band(1, 1.37756), band(2, 2.42094), band(3, 3.16607)};
}

}  // namespace

std::vector<Case> wave_cases() {
  return {
      oscillation("1d", {1}),
      oscillation("2d_y", {0, 1}),
      oscillation("2d_diagonal", {1, 1}),
      oscillation("3d_x", {1, 0, 0}),
      oscillation("3d_y", {0, 1, 0}),
      oscillation("3d_z", {0, 0, 1}),
      oscillation("3d_diagonal", {1, 1, 1}),
      landau("landau_0.3", "kλD = 0.3", "landau", "phi_1", kLandau03,
             {"constants.k_debye=0.3", "species.electrons.per_cell=16384", "time.end=30 / omega_p"}),
      landau("landau_0.4", "kλD = 0.4", "landau", "phi_1", kLandau04, {"constants.k_debye=0.4"}),
      landau("landau_0.5", "kλD = 0.5", "landau", "phi_1", kLandau05, {}),
      landau("landau_2d", "kλD = 0.5, oblique in 2D", "landau2d", "phi_1_1", kLandau05, {}),
      landau("landau_3d", "kλD = 0.5, oblique in 3D", "landau3d", "phi_1_1_1", kLandau05, {},
             Case::Length::full),
      landau_with("double", "in double precision", {"numerics.precision=double"}),
      landau_with("quadratic", "with quadratic shapes", {"numerics.shape=2"}),
      landau_with("cubic", "with cubic shapes", {"numerics.shape=3"}),
      landau_with("smoothed", "with smoothing", {"numerics.smoothing=1"}),
      landau_with("energy_conserving", "energy-conserving", {"numerics.scheme=energy_conserving"}),
      ion_acoustic("ion_acoustic", "an ion-acoustic wave", 1),
      ion_acoustic("ion_acoustic_subcycled", "an ion-acoustic wave whose ions move every 10th step", 10),
      {"upper_hybrid", "the upper-hybrid oscillation", upper_hybrid},
      {"bernstein", "electron Bernstein waves", bernstein},
  };
}

}  // namespace tonks
