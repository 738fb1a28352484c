// The published 2D benchmarks of plasmas in crossed fields. Each takes about 25 minutes on an H100.
#include <fmt/format.h>

#include <algorithm>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

/// The largest value along x of the mean over y, without the sheath behind the cathode. With `weights`, the
/// mean is weighted.
double axial_peak(const std::vector<double>& values, int components,
                  const std::vector<double>& weights = {}) {
  constexpr int kNodes = 501;
  constexpr int kCathode = 480;
  const i64 rows = std::ssize(values) / components / kNodes - 1;
  double peak = 0;
  for (int x = 0; x <= kCathode; ++x) {
    double sum = 0;
    double total = 0;
    for (i64 node = x; node < rows * kNodes; node += kNodes) {
      const double weight = weights.empty() ? 1 : weights[node];
      sum += weight * values[node * components];
      total += weight;
    }
    peak = std::max(peak, sum / total);
  }
  return peak;
}

/// Charoy and others, Plasma Sources Sci. Technol. 28, 105010 (2019). The bands of their seven codes were
/// digitised by Marks and Gorodetsky, J. Electr. Propuls. 4, 34 (2025). They are widened by 5 % here.
Measurements charoy(CaseRunner& runner) {
  runner.run("charoy2019", {"constants.per_cell=25"}, true);
  const auto array = [&](const char* name) { return runner.last_array("fields", name); };
  const auto within = [](const char* quantity, double measured, double low, double high) {
    return Measurement{quantity, measured, 0.95 * low, 1.05 * high, Measurement::Test::between};
  };
  return {within("peak Ex in kV/m", axial_peak(array("E"), 3) / 1e3, 47.7, 50.9),
          within("peak ni in 1e17 m^-3", axial_peak(array("ions_density"), 1) / 1e17, 3.48, 3.80),
          within("peak Te in eV", axial_peak(array("electrons_temperature"), 1, array("electrons_density")),
                 51.7, 54.5)};
}

/// The flux of a species to the four walls during the second half of the run, in particles per metre and
/// second.
double flux_to_walls(const Table& history, const std::string& species) {
  const std::vector<double>& time = history["time"];
  const std::size_t middle = time.size() / 2;
  double absorbed = 0;
  for (const char* side : {"x_low", "x_high", "y_low", "y_high"}) {
    const std::vector<double>& column = history[fmt::format("{}_absorbed_{}", species, side)];
    absorbed += column.back() - column[middle];
  }
  return absorbed / (time.back() - time[middle]);
}

/// Powis and others, Plasma Sources Sci. Technol. 35, 025002 (2026). Single turns of their longest run have
/// 41.1 kHz to 46.1 kHz.
Measurements penning_spoke(CaseRunner& runner) {
  const Table history = runner.run("penning_spoke", {"time.end=240 us"}, true);
  // Waves of several MHz are larger than the spoke in the potential. 50 rows are 5 µs.
  const auto mode = [&](int number) {
    return ring_mode(history, 8, number).running_mean(50).between(80e-6, 240e-6);
  };
  const auto power = [&](int number) {
    double sum = 0;
    for (const std::complex<double>& value : mode(number).value) sum += std::norm(value);
    return sum;
  };
  return {{"frequency in kHz", std::abs(fit_growth(mode(1)).frequency) / (2e3 * kPi), 41, 46,
           Measurement::Test::between},
          {"one arm's share of the power", power(1) / (power(1) + power(2) + power(3)), 0.5, 0,
           Measurement::Test::at_least},
          {"electron current in A/m", kElementaryCharge * flux_to_walls(history, "electrons"), 0.02, 0.02},
          {"ion current in A/m", kElementaryCharge * flux_to_walls(history, "ions"), 0.008, 0.02}};
}

}  // namespace

std::vector<Case> exb_benchmark_cases() {
  return {
      {"charoy2019", "the axial-azimuthal Hall thruster benchmark", charoy, Case::Length::hours},
      {"penning_spoke", "the rotating spoke of the Penning benchmark", penning_spoke, Case::Length::hours}};
}

}  // namespace tonks
