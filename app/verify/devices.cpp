// Bounded plasmas and beams.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

double settled(const std::vector<double>& column) { return mean_after(column, 0.5); }

Measurements child_langmuir(CaseRunner& runner) {
  const Table history = runner.run("child_langmuir");
  return {{"current in A/m²", settled(history["x_high_current"]), 738.06, 0.03}};
}

/// The cathode is an object, whose surface lies halfway between two nodes.
Measurements child_langmuir_object(CaseRunner& runner) {
  const Table history = runner.run(
      "child_langmuir", {"grid={cells=[515], size=['d * 515 / 512.5'], lower=['-d * 2.5 / 512.5']}",
                         "object.plate.inside=x < 0", "source.cathode.wall=plate"});
  return {{"current in A/m²", settled(history["x_high_current"]), 738.06, 0.03}};
}

/// A coarse grid and a cathode at 0.01 eV make this case sensitive to the field and the charge in the cut
/// cell.
Measurements child_langmuir_faces(CaseRunner& runner) {
  Measurements measurements;
  for (const char* scheme : {"momentum_conserving", "energy_conserving"}) {
    for (const double gap : {0.05, 0.5, 0.95}) {
      const Table history = runner.run(
          "child_langmuir",
          {fmt::format("grid={{cells=[68], size=['d * 68 / {0}'], lower=['d - d * 68 / {0}']}}", 64 + gap),
           "time.step=transit / 300", "object.plate.inside=x < 0", "source.cathode.wall=plate",
           "source.cathode.temperature=0.01 eV", fmt::format("numerics.scheme={}", scheme)});
      measurements.push_back(
          {fmt::format("current in A/m², face at {}{}", gap, scheme[0] == 'e' ? ", energy" : ""),
           settled(history["x_high_current"]), 738.06, 0.05});
    }
  }
  return measurements;
}

/// The particle balance of a species that starts empty between two walls: created − absorbed − present, in
/// macro-particles.
Measurement balance(const Table& history, const std::string& species) {
  const auto column = [&](const char* name) { return history[species + name]; };
  const std::vector<double> created = column("_created");
  const std::vector<double> low = column("_absorbed_x_low");
  const std::vector<double> high = column("_absorbed_x_high");
  const std::vector<double> count = column("_count");
  const double weight = 1e15 * 30 * std::sqrt(kEpsilon0 / (1e15 * kElementaryCharge)) / 30000;
  std::vector<double> missing(count.size());
  for (std::size_t i = 0; i < count.size(); ++i)
    missing[i] = (created[i] - low[i] - high[i]) / weight - count[i];
  return {species + " unaccounted for", largest_change(missing), 0, 1e-6, Test::absolute};
}

/// The plateau differs by 1.2 % from seed to seed, and a longer run hardly reduces this. So the case takes
/// the mean of three runs.
Measurements sheath(CaseRunner& runner) {
  Measurements mean{{"plateau / Te", 0, -0.305639, 0.03}, {"wall / Te", 0, -1.45375, 0.03}};
  for (u64 k = 0; k < 3; ++k) {
    const Table history = runner.run("sheath", {fmt::format("numerics.seed={}", 3 * runner.seed() + k)});
    mean[0].measured += settled(history["middle_potential"]) / 3;
    mean[1].measured += settled(history["x_high_potential"]) / 3;
    if (k == 0) mean.push_back(balance(history, "ions"));
  }
  return mean;
}

/// The expected value comes from the sheath theory with two changes. The ion flux is reduced by the yield,
/// and the wall emits a cold beam.
Measurements sheath_emission(CaseRunner& runner) {
  const Table history = runner.run("sheath_emission");
  return {{"wall / Te", settled(history["x_high_potential"]), -1.09451, 0.03}, balance(history, "electrons")};
}

Measurements coulomb_explosion(CaseRunner& runner) {
  const double kinetic = runner.run("coulomb_explosion")["kinetic_energy"].back();
  const double charge = 1e15 * kElementaryCharge * 4 * kPi / 3 * 1e-9;
  const Table tracks(runner.output() / "tracks/protons.csv");
  const auto radii_at = [&](double step) {
    double sum = 0;
    for (std::size_t i = 0; i < tracks["step"].size(); ++i)
      sum += tracks["step"][i] == step ? std::hypot(tracks["x"][i], tracks["y"][i], tracks["z"][i]) : 0;
    return sum;
  };
  return {{"radius / its first", radii_at(tracks["step"].back()) / radii_at(0), 2, 0.02},
          {"kinetic share of the energy", kinetic / (3 * charge * charge / (20 * kPi * kEpsilon0 * 1e-3)),
           0.5, 0.02}};
}

Measurements diocotron(CaseRunner& runner) {
  const Table history = runner.run("diocotron", {"time.end=18 / omega_d"});
  Signal signal = ring_mode(history, 12, 3);
  for (double& time : signal.time) time *= 1e13 * kElementaryCharge / (2 * kEpsilon0 * 5e-3);
  const Wave wave = fit_growth(signal.between(8, 16));
  return {{"growth / ωD", wave.rate, 0.226695, 0.1}, {"frequency / ωD", wave.frequency, 0.545764, 0.1}};
}

}  // namespace

std::vector<Case> device_cases() {
  return {{"child_langmuir", "the space-charge limit of a diode", child_langmuir},
          {"child_langmuir_object", "the same, from a cathode between the nodes", child_langmuir_object},
          {"child_langmuir_faces", "the same on 64 cells, for three places of a cool cathode in its cell",
           child_langmuir_faces},
          {"sheath", "the sheaths of a source and a floating collector", sheath},
          {"sheath_emission", "the same with a secondary yield of 0.3", sheath_emission},
          {"coulomb_explosion", "a ball of charge in open space", coulomb_explosion},
          {"diocotron", "mode 3 of a ring of electrons in a round wall", diocotron}};
}

}  // namespace tonks
