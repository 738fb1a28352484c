// The order of convergence in dt and dx. The test is a cold plasma oscillation with the initial density n₀·(1
// + a·cos kx). For a ≪ 1, its potential is
//   φ(x, t) = −a·n₀·e/(ε₀·k²)·cos(kx)·cos(ωp·t).
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

/// The largest error of the potential during one period, relative to the amplitude. It includes the errors of
/// the initial state, of the phase and of the amplitude.
double error_of(CaseRunner& runner, int cells, double step, Overrides overrides) {
  constexpr double kDensity = 1e16;
  constexpr double kRipple = 1e-6;
  constexpr double kWaveNumber = 2 * kPi / 0.1;
  overrides.insert(overrides.end(),
                   {fmt::format("grid={{cells=[{}], size=['L']}}", cells),
                    fmt::format("time={{step='{} / omega_p', end='6.4 / omega_p'}}", step),
                    fmt::format("species.electrons.density=n0 * (1 + {} * cos(kx * x))", kRipple),
                    "numerics.precision=double", "output={history.modes=[[1]], fields.enabled=false}"});
  const Signal signal =
      mode_signal(runner.run("plasma_oscillation", overrides), "phi_1", electron_plasma_frequency(kDensity));
  const double amplitude =
      -0.5 * kRipple * kDensity * kElementaryCharge / (kEpsilon0 * kWaveNumber * kWaveNumber);
  std::vector<double> errors{0};
  for (std::size_t i = 0; i < signal.time.size(); ++i) {
    errors.push_back(std::abs(signal.value[i] / amplitude - std::cos(signal.time[i])));
  }
  return largest_change(errors);
}

/// The order p of error ∝ hᵖ, from the least-squares slope of ln(error) against ln h. `error(h)` is the error
/// of a run whose dt or dx is h times the coarsest value.
Measurement order_of(const std::string& quantity, const std::function<double(double)>& error) {
  std::vector<double> sizes;
  std::vector<double> errors;
  for (const double size : {1.0, 0.5, 0.25}) {
    sizes.push_back(std::log(size));
    errors.push_back(std::log(error(size)));
  }
  return {quantity, slope(sizes, errors), 2, 0.2, Measurement::Test::absolute};
}

Measurements in_time(CaseRunner& runner) {
  return {order_of("order", [&](double size) { return error_of(runner, 1024, 0.4 * size, {}); })};
}

Measurements in_space(CaseRunner& runner) {
  const auto order = [&](const std::string& quantity, const Overrides& overrides) {
    return order_of(quantity, [&](double size) {
      return error_of(runner, static_cast<int>(16 / size), 0.01, overrides);
    });
  };
  // With the linear shape, the energy-conserving scheme has no spatial error for this wave, so it has no
  // order.
  const std::string conserving = "numerics.scheme=energy_conserving";
  return {order("order, linear", {}), order("order, quadratic", {"numerics.shape=2"}),
          order("order, cubic", {"numerics.shape=3"}),
          order("order, quadratic, energy", {"numerics.shape=2", conserving}),
          order("order, cubic, energy", {"numerics.shape=3", conserving})};
}

}  // namespace

std::vector<Case> convergence_cases() {
  return {{"convergence_dt", "the order in time", in_time},
          {"convergence_dx", "the order in space, for each shape and scheme", in_space}};
}

}  // namespace tonks
