// Powers, controls, warm starts and the steady stop.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"
#include "io/output/folder.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

/// A source U·sin(ωt) gives a resistor R in series with the capacitance C the power
///   P = ½·U²·R/(R² + 1/(ωC)²).
/// A constant U gives the gap the energy ½·C·U².
Measurements rc_power(CaseRunner& runner) {
  const double capacitance = kEpsilon0 / 0.01;
  const auto run = [&](const char* potential) {
    runner.run(
        "rlc_circuit",
        {fmt::format("boundary.x_high={{field='conductor', potential='{}', resistance=30}}", potential),
         "output.cycles.period=1e-7"});
    return Table(runner.output() / kCycleFile);
  };
  return {{"power of the source in W/m²", run("100 * sin(2 * pi * 1e7 * t)")["x_high_source_power"].back(),
           0.5 * 1e4 * 30 / (900 + std::pow(2e7 * kPi * capacitance, -2)), 0.005},
          {"energy given to the gap in J/m²", 1e-6 * mean_of(run("100")["x_high_power"]),
           0.5 * capacitance * 1e4, 0.005}};
}

StudyRecord run_to_steady_state(CaseRunner& runner, const Overrides& overrides) {
  runner.run("asymmetry_effect", overrides);
  StudyRecord study = runner.study();
  if (study.is_steady != true) throw std::runtime_error("the discharge has not settled");
  return study;
}

/// The deck takes about 31 W/m² at its first guess.
Measurements power_control(CaseRunner& runner) {
  const std::string longer = "time.until.then=200";
  const StudyRecord held =
      run_to_steady_state(runner, {"control.power={vary='amplitude', hold='x_low_power', at=45}", longer});
  const StudyRecord plain =
      run_to_steady_state(runner, {fmt::format("constants.amplitude={}", held["amplitude"].value), longer});
  return {{"controlled power in W/m²", held["x_low_power"].value, 45, 0.02},
          {"power of a plain run at that voltage", plain["x_low_power"].value, 45, 0.02},
          {"residual of the energy", held["energy_residual"].value, 0, 0.01, Test::absolute}};
}

/// The number of periods after which the electrons stay within 5 % of their settled number, and the bias
/// within 10 %.
double settling_periods(const CaseRunner& runner, const StudyRecord& study) {
  const Table cycles(runner.output() / kCycleFile);
  const auto is_near = [&](const char* name, std::size_t row, double part) {
    return std::abs(cycles[name][row] / study[name].value - 1) < part;
  };
  std::size_t rows = cycles["cycle"].size();
  while (rows > 0 && is_near("electrons_number", rows - 1, 0.05) && is_near("x_low_bias", rows - 1, 0.1))
    --rows;
  return static_cast<double>(rows);
}

Measurements warm_start(CaseRunner& runner) {
  const StudyRecord first = run_to_steady_state(runner, {});
  const ScratchFolder kept;
  std::filesystem::copy(runner.output(), kept.path(), std::filesystem::copy_options::recursive);
  const Table settled(kept.path() / kCycleFile);
  double variance = 0;
  for (const double bias : std::span(settled["x_low_bias"]).last(200))
    variance += std::pow(bias - first["x_low_bias"].value, 2) / 200;

  const std::string from = "start.from=" + kept.path().string();
  runner.run("asymmetry_effect", {from, "time.end=10 / f"});
  double jump = 0;
  for (const Table cycles(runner.output() / kCycleFile); const double bias : cycles["x_low_bias"])
    jump = std::max(jump, std::abs(bias - first["x_low_bias"].value));
  const double warm = settling_periods(runner, run_to_steady_state(runner, {from, "constants.refine=2"}));
  const double cold = settling_periods(runner, run_to_steady_state(runner, {"constants.refine=2"}));
  return {{"bias of the first ten periods, in standard deviations", jump / std::sqrt(variance), 0, 3.5,
           Test::absolute},
          {"finer grid: warm periods / cold periods", warm / cold, 0, 0.2, Test::absolute}};
}

/// A phase of 90° turns the waveform into its negative, so it reverses the bias of equal electrodes. With the
/// extremes 2 and −9/8 of the waveform, the bias at 0° is −(2 − 9/8·ε)/(1 + ε) of the amplitude (Heil and
/// others). ε is the ratio of the largest voltages of the two sheaths for equal charges, which is near 1.
Measurements asymmetry_effect(CaseRunner& runner) {
  const auto bias = [&](int phase) {
    return run_to_steady_state(runner, {fmt::format("constants.phase={}", phase)})["x_low_bias"].value / 60;
  };
  const double first = bias(0);
  return {{"bias / amplitude at 0°", first, -7.0 / 16, 0.1},
          {"bias at 90° / bias at 0°", bias(90) / first, -1, 0.05}};
}

}  // namespace

std::vector<Case> study_cases() {
  return {{"rc_power", "the power of a vacuum gap behind a resistor", rc_power},
          {"power_control", "a discharge that is set to a power", power_control, Case::Length::full},
          {"warm_start", "a discharge that starts from another run", warm_start, Case::Length::full},
          {"asymmetry_effect", "the self-bias of two harmonics", asymmetry_effect, Case::Length::full}};
}

}  // namespace tonks
