// Reactions and evolving gases, against the solutions of their rate equations.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

/// The value of a column, divided by `unit`, that deviates most from its law at τ = 0.5, 1 and 2. The run
/// ends at τ = 2.
Measurement against_law(const std::string& name, const std::vector<double>& column, double unit,
                        double (*law)(double)) {
  Measurement worst{name, 1, 1, 0.02};
  for (const double tau : {0.5, 1.0, 2.0}) {
    const Measurement own{fmt::format("{}, at tau = {}", name, tau),
                          column.at(std::lround(tau / 2 * static_cast<double>(column.size() - 1))) / unit,
                          law(tau), 0.02};
    if (!(std::abs(own.error()) < std::abs(worst.error()))) worst = own;
  }
  return worst;
}

double equal_densities(double tau) { return 1 / (1 + tau); }
double with_excess(double tau) { return 1 / (2 * std::exp(tau) - 1); }

/// `sampling` sets the cells and the weights, for a box that is `length` m long.
Measurements decay_laws(CaseRunner& runner, const Overrides& sampling, double length) {
  const auto run = [&](Overrides overrides) {
    overrides.insert(overrides.begin(), sampling.begin(), sampling.end());
    return runner.run("recombination", overrides);
  };
  const double unit = 1e16 * length;
  const Table plain = run({});
  std::vector<double> net;
  for (std::size_t row = 0; row < plain["time"].size(); ++row)
    net.push_back(plain["positive_number"][row] - plain["negative_number"][row]);
  const std::string loss = "gas='g', frame='center_of_mass', process.loss={rate='k * n0 / 1e20', kind=";
  const std::string short_step = "time.step=0.005 / (k * n0)";
  return {against_law("equal densities", plain["negative_number"], unit, equal_densities),
          {"change of the net charge", largest_change(net) / unit, 0, 1e-10, Test::absolute},
          against_law("an excess", run({"species.positive.density=2 * n0"})["negative_number"], unit,
                      with_excess),
          against_law("a loss of both",
                      run({short_step, "gas.g={mass='32 amu', temperature='300 K', density=1e20}",
                           "species.spent={charge='q_e', mass='32 amu', weight=1e14}",
                           "collisions.a={species='negative', " + loss + "'detachment'}}",
                           "collisions.b={species='positive', ions='spent', " + loss +
                               "'charge_exchange'}}"})["negative_number"],
                      unit, with_excess),
          against_law(
              "a source",
              run({short_step, "species.negative.density=0", "species.positive.density=0",
                   "source.a={species='negative', rate='k * n0^2', temperature='300 K'}",
                   "source.b={species='positive', rate='k * n0^2', temperature='300 K'}"})["negative_number"],
              unit, [](double tau) { return std::tanh(tau); })};
}

Measurements recombination(CaseRunner& runner) {
  return {
      against_law("equal densities", runner.run("recombination")["negative_number"], 2e16, equal_densities)};
}

Measurements detachment(CaseRunner& runner) {
  Measurements measurements;
  for (const int ratio : {1, 3}) {
    const Table history = runner.run("detachment", {fmt::format("species.negative.weight={}", ratio)});
    measurements.push_back(against_law(fmt::format("weights 1:{}", ratio), history["electrons_number"], 1e5,
                                       [](double tau) { return 0.25 + 0.75 * std::exp(-tau); }));
  }
  return measurements;
}

/// The profile of the lowest mode reaches 0 at the distance 2·D/v̄ behind a wall that takes every atom.
Measurements metastable_decay(CaseRunner& runner) {
  constexpr double kDiffusion = 97e-4;
  constexpr double kBesselZero = 2.404826;
  const double beyond = 2 * kDiffusion / std::sqrt(8 * kBoltzmann * 300 / (kPi * 39.948 * kAtomicMass));
  const double radial = kDiffusion * std::pow(kBesselZero / (0.01 + beyond), 2);
  const auto rate = [&](const Overrides& overrides) {
    const Table history = runner.run("metastable_decay", overrides);
    const std::vector<double>& number = history["metastables_number"];
    const std::size_t row = number.size() * 3 / 5;
    return std::log(number[row] / number.back()) / (history["time"].back() - history["time"][row]);
  };
  return {
      {"rate in a cylinder, in 1/s", rate({}), radial + kDiffusion * std::pow(kPi / (0.015 + 2 * beyond), 2),
       0.01},
      {"in a sphere",
       rate({"grid={geometry='spherical', cells=[32], size=['R']}", "boundary={r_high.field='conductor'}"}),
       kDiffusion * std::pow(kPi / (0.01 + beyond), 2), 0.01},
      {"in a round hole of an object",
       rate({"grid={cells=[48, 48], size=['2.3 * R', '2.3 * R'], lower=['-1.13 * R', '-1.17 * R']}",
             "boundary={x_low.field='conductor', x_high.field='conductor'}",
             "object.tube.inside='x^2 + y^2 > R^2'"}),
       radial, 0.01}};
}

/// The growth of a column in the last `part` of the run.
double late_growth(const Table& history, const std::string& column, double part) {
  const std::vector<double>& values = history[column];
  return values.back() - values[std::lround((1 - part) * static_cast<double>(values.size() - 1))];
}

/// The mean of the last sixth of a column, divided by the mean of its last third, minus 1.
Measurement late_drift(const Table& history, const std::string& column) {
  return {"drift of " + column,
          mean_after(history[column], 5.0 / 6) / mean_after(history[column], 2.0 / 3) - 1, 0, 0.02,
          Test::absolute};
}

Measurements oxygen_discharge(CaseRunner& runner) {
  data_file("lxcat/o2_istlisbon.txt");
  const Table history = runner.run("oxygen_discharge", {}, true);
  double losses = 0;
  for (const char* column : {"negative_in_O2_detachment", "negative_in_singlet_detachment",
                             "impact_detachment_events", "neutralization_events"})
    losses += late_growth(history, column, 1.0 / 3);
  return {{"losses of O- over attachment",
           losses / late_growth(history, "electrons_in_O2_attachment", 1.0 / 3), 1, 0.03},
          {"O- over electrons at the centre",
           runner.last_array("fields", "negative_density").at(64) /
               runner.last_array("fields", "electrons_density").at(64),
           2, 0, Test::at_least},
          late_drift(history, "negative_number")};
}

/// In the steady state, Fick's law at the two electrodes carries away what the collisions leave of the
/// metastables.
Measurements argon_metastables(CaseRunner& runner) {
  const Table history = runner.run("argon_metastables", {}, true);
  const auto rate = [&](const std::string& stem) {
    return late_growth(history, stem + "_events", 0.25) / late_growth(history, "time", 0.25);
  };
  const std::vector<double> density = runner.last_array("fields", "metastables_density");
  const double to_walls = 2.4e20 / (13 / (kBoltzmann * 300)) *
                          (density.at(1) - density.at(0) + density.at(159) - density.at(160)) / (0.025 / 160);
  const double consumed = rate("in_metastables_stepwise") + rate("in_metastables_superelastic") +
                          rate("in_metastables_quenching") + 2 * rate("pooling");
  const double indirect = rate("in_metastables_stepwise") + rate("pooling");
  return {{"losses of metastables over their source",
           (to_walls + consumed) / (0.5 * rate("in_argon_pumping")), 1, 0.03},
          {"ionization through metastables", indirect / (indirect + rate("in_argon_ionization1")), 0.05, 0,
           Test::at_least},
          late_drift(history, "metastables_number")};
}

}  // namespace

std::vector<Case> chemistry_cases() {
  using enum Case::Length;
  const auto laws = [](const char* name, const char* description, const Overrides& sampling, double length) {
    return Case{name, description, [=](CaseRunner& runner) { return decay_laws(runner, sampling, length); },
                full};
  };
  return {
      {"recombination", "ions of both signs neutralize each other", recombination},
      laws("decay_laws", "four laws of recombination", {}, 2),
      laws("decay_laws_weights", "the same, with the weights 1:3",
           {"species.positive.weight=3 * n0 * 2 / particles"}, 2),
      laws("decay_laws_sparse", "the same, with two particles in a cell", {"constants.cells=150000"}, 150),
      {"detachment", "attachment and detachment reach a balance", detachment},
      {"metastable_decay", "metastables diffuse to the walls", metastable_decay},
      {"oxygen_discharge", "an electronegative discharge settles", oxygen_discharge, full},
      {"argon_metastables", "stepwise ionization in a discharge", argon_metastables, full}};
}

}  // namespace tonks
