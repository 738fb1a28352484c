// Velocity distributions other than the Maxwellian. tools/dispersion-roots computes the roots, in units of
// ωp.
#include "app/verify/case.hpp"

namespace tonks {
namespace {

constexpr Wave kKappaRoot{1.12959, -0.05822};
constexpr Wave kRingRoot{0.25381, 0.08350};

Measurements kappa_landau(CaseRunner& runner) {
  const Signal signal = mode_signal(runner.run("kappa_landau"), "phi_1", electron_plasma_frequency(1e16));
  const Wave wave = fit_standing_wave(signal.between(5, 30), 0.5, 3);
  return {{"frequency / ωp", wave.frequency, kKappaRoot.frequency, 0.01},
          {"rate / ωp", wave.rate, kKappaRoot.rate, 0.05}};
}

Measurements ring_instability(CaseRunner& runner) {
  const Signal signal =
      mode_signal(runner.run("ring_instability", {"time.steps=700", "output.histograms={}"}), "phi_1",
                  electron_plasma_frequency(1e16));
  const Wave wave = fit_standing_wave(signal.between(30, 70), 0.1, 0.4);
  return {{"frequency / ωp", wave.frequency, kRingRoot.frequency, 0.05},
          {"growth / ωp", wave.rate, kRingRoot.rate, 0.05}};
}

/// In a drift, β(z) = β − 2·α·z + (1 + α²)·z²/β.
Measurements beam_drift(CaseRunner& runner) {
  runner.run("beam_drift");
  const auto along = [&](const char* name) { return runner.last_array("histograms/beam", name); };
  const auto size = [](double emittance, double alpha, double beta, double z) {
    return 1e3 * std::sqrt(emittance * (beta - 2 * alpha * z + (1 + alpha * alpha) * z * z / beta));
  };
  return {
      {"emittance in x at the start, in µm", 1e6 * along("emittance_x").front(), 4, 0.01},
      {"emittance in x, end / start", along("emittance_x").back() / along("emittance_x").front(), 1, 0.005},
      {"emittance in y, end / start", along("emittance_y").back() / along("emittance_y").front(), 1, 0.005},
      {"size in x at the waist, in mm", 1e3 * along("size_x")[16], size(4e-6, 1, 1, 16.5 / 32), 0.01},
      {"size in y at the end, in mm", 1e3 * along("size_y").back(), size(2e-6, 0, 2, 31.5 / 32), 0.01},
      {"energy spread in eV", along("energy_spread").back(), 30, 0.01},
      {"current in nA", 1e9 * along("current").back(), 0.5, 0.01}};
}

}  // namespace

std::vector<Case> distribution_cases() {
  return {{"kappa_landau", "Landau damping in a kappa plasma", kappa_landau},
          {"ring_instability", "the instability of a ring distribution across B", ring_instability},
          {"beam_drift", "a beam from Twiss parameters keeps its emittance", beam_drift}};
}

}  // namespace tonks
