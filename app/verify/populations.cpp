// Discharges in which particles are merged and split.
#include <fmt/format.h>

#include <algorithm>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

/// The rate of a column that counts since t = 0, between two fractions of the run.
double rate_of(const Table& history, const std::string& name, double from, double to) {
  const std::vector<double>& time = history["time"];
  const auto row = [&](double part) {
    return static_cast<std::size_t>(part * static_cast<double>(time.size() - 1));
  };
  return (history[name][row(to)] - history[name][row(from)]) / (time[row(to)] - time[row(from)]);
}

/// The growth rate of the electrons, after the first 1.5 ns, in which their energies relax.
double growth_rate(const Table& history) {
  const std::vector<double>& number = history["electrons_number"];
  return fit_growth(Signal{history["time"], {number.begin(), number.end()}}.between(1.5e-9, 1)).rate;
}

Measurements avalanche(CaseRunner& runner) {
  const double unmerged =
      growth_rate(runner.run("avalanche", {"species.electrons.max_count=1e9", "time.end=4 ns"}));
  const Table history = runner.run("avalanche");
  return {
      {"growth", history["electrons_number"].back() / history["electrons_number"][0], 1e9, 0, Test::at_least},
      {"largest count", std::ranges::max(history["electrons_count"]), 5e4, 1e5, Test::between},
      {"rate / that of the unmerged run", growth_rate(history) / unmerged, 1, 0.02}};
}

/// The current is that of the particles which reach the anode, so the load line is not true by construction.
Measurements dc_glow(CaseRunner& runner) {
  const Table history = runner.run("dc_glow");
  const auto current = [&](double from, double to) {
    return -rate_of(history, "electrons_absorbed_charge_x_high", from, to) -
           rate_of(history, "ions_absorbed_charge_x_high", from, to);
  };
  const double voltage = mean_after(history["x_high_potential"], 0.6);
  return {{"growth of the electrons", history["electrons_number"].back() / history["electrons_number"][0],
           1e4, 0, Test::at_least},
          {"R·I / (V0 − V)", 150 * current(0.6, 1) / (700 - voltage), 1, 0.02},
          {"I in the last fifth / I in the fifth before", current(0.8, 1) / current(0.6, 0.8), 1, 0.05}};
}

/// A pulse begins when the current of the discharge rises above 50 % of its peak, and ends when it falls
/// below 30 %.
Measurements dielectric_barrier(CaseRunner& runner) {
  constexpr double kFrequency = 4e6;
  const Table history = runner.run("dielectric_barrier");
  const std::vector<double>& time = history["time"];
  const std::vector<double>& charge = history["x_high_charge"];
  const std::vector<double>& voltage = history["x_high_potential"];
  // The gas and the two layers of glass are capacitors in series.
  const double capacitance = kEpsilon0 / (40e-6 + 2 * 40e-6 / 4);
  constexpr std::size_t kWindow = 8;
  std::vector<double> current(time.size() - kWindow);
  for (std::size_t i = 0; i < current.size(); ++i)
    current[i] = (charge[i + kWindow] - charge[i] - capacitance * (voltage[i + kWindow] - voltage[i])) /
                 (time[i + kWindow] - time[i]);
  Measurements measurements;
  // A half period runs from one extreme of the voltage to the next.
  for (int half = 1; half <= 3; ++half) {
    std::vector<double> own;
    for (std::size_t i = 0; i < current.size(); ++i) {
      if (std::floor(2 * kFrequency * time[i] + 0.5) == half)
        own.push_back(half % 2 == 0 ? current[i] : -current[i]);
    }
    const double peak = std::ranges::max(own);
    double pulses = 0;
    bool is_on = false;
    for (const double value : own) {
      pulses += !is_on && value > 0.5 * peak ? 1 : 0;
      is_on = value > (is_on ? 0.3 : 0.5) * peak;
    }
    measurements.push_back({fmt::format("pulses in half period {}", half), pulses, 1, 0, Test::absolute});
    measurements.push_back({"its peak / the displacement current",
                            peak / (2 * kPi * kFrequency * capacitance * 450), 1, 0, Test::at_least});
  }
  return measurements;
}

/// The limits are only 1 % apart, so that both act until the end. Over the 32 periods of the benchmark, the
/// central density of a correct code scatters by 1.7 %. So this case averages over the last 640 periods.
Measurements turner_resampled(CaseRunner& runner) {
  const double published = turner_central_density(1);
  const Table history = runner.run("turner_case1",
                                   {"species.electrons.min_count=12000", "species.electrons.max_count=12120",
                                    "species.ions.min_count=19000", "species.ions.max_count=19190",
                                    "output.fields.average=640 * steps_per_period"},
                                   true);
  Measurements measurements{
      {"central ion density in m^-3", runner.last_array("fields", "ions_density").at(64), published, 0.03}};
  for (const std::string column : {"electrons_merged", "electrons_split", "ions_merged", "ions_split"})
    measurements.push_back({column + " in the last quarter",
                            rate_of(history, column, 0.75, 1) * history["time"].back() / 4, 100, 0,
                            Test::at_least});
  return measurements;
}

/// Hargis and others, Rev. Sci. Instrum. 65, 140 (1994), measured −67 V to −72 V. The case widens
/// this range by 15 %.
Measurements gec_cell(CaseRunner& runner) {
  constexpr int kNodes = 209;
  constexpr int kMiddleRow = 88;
  const Table history = runner.run("gec_cell", {}, true);
  const std::vector<double> density = runner.last_array("fields", "ions_density");
  const auto near_middle = [&](int first, int end) {
    std::vector<double> values;
    for (int row = kMiddleRow - 8; row <= kMiddleRow + 8; ++row) {
      for (int node = first; node < end; ++node) values.push_back(density.at(row * kNodes + node));
    }
    return mean_of(values);
  };
  const double bias = mean_after(history["driven_potential"], 0.95);
  return {{"self-bias in V", bias, -72 * 1.15, -67 * 0.85, Test::between},
          {"its mean in the last fifth / last twentieth", mean_after(history["driven_potential"], 0.8) / bias,
           1, 0.01},
          {"n on the axis / n at 5 mm to 10 mm", near_middle(0, 1) / near_middle(10, 21), 1, 0.15}};
}

}  // namespace

std::vector<Case> population_cases() {
  return {{"avalanche", "an avalanche that grows by 1e9 under max_count", avalanche, Case::Length::full},
          {"dc_glow", "a glow that ignites from 100 electrons", dc_glow, Case::Length::full},
          {"dielectric_barrier", "the pulses of a barrier discharge at atmospheric pressure",
           dielectric_barrier, Case::Length::full},
          {"turner_resampled", "case 1 of the helium benchmark, with merging and splitting", turner_resampled,
           Case::Length::full},
          {"gec_cell", "the self-bias of the GEC reference cell", gec_cell, Case::Length::hours}};
}

}  // namespace tonks
