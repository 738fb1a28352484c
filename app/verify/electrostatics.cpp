// Electrostatic fields with walls, conductors and dielectrics, and external circuits.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/grid/axis_names.hpp"

namespace tonks {
namespace {

/// The boundary conditions of an axis of 1 m, and a function cos(k·x + phase) that satisfies them.
struct Ends {
  const char* low;
  const char* high;
  double k;
  double phase;
  bool hyperbolic = false;  ///< if true, the function is cosh(k·x + phase)/cosh(k)

  [[nodiscard]] bool has_conductor() const { return low != nullptr && (low[0] == 'c' || high[0] == 'c'); }
  [[nodiscard]] double at(double x) const {
    return hyperbolic ? std::cosh(k * x + phase) / std::cosh(k) : std::cos(k * x + phase);
  }
  [[nodiscard]] std::string formula(const char* x) const {
    return hyperbolic ? fmt::format("cosh({0} * {1} + {2}) / cosh({0})", k, x, phase)
                      : fmt::format("cos({} * {} + {})", k, x, phase);
  }
};

constexpr std::array<Ends, 5> kEnds{{{"conductor", "conductor", 2.2, 0.4},
                                     {"symmetry", "conductor", 2.2, 0},
                                     {"conductor", "symmetry", 2.2, -2.2},
                                     {"symmetry", "symmetry", kPi, 0},
                                     {nullptr, nullptr, 2 * kPi, 0.7}}};

/// In 3D, a few particles per cell cannot represent the charge density accurately enough. So the 3D potential
/// solves Laplace's equation. Along one axis with a conductor, cos is replaced by cosh(κ·x + phase), where κ²
/// is the sum of k² over the other two axes.
void remove_charge(std::vector<Ends>& axes) {
  Ends& own = *std::find_if(axes.begin(), axes.end(), std::mem_fn(&Ends::has_conductor));
  const double rate =
      std::sqrt(axes[0].k * axes[0].k + axes[1].k * axes[1].k + axes[2].k * axes[2].k - own.k * own.k);
  own = {own.low, own.high, rate, own.phase * rate / own.k, true};
}

/// The method of manufactured solutions. The potential φ is the product of the functions of the axes, and the
/// charge density is ρ = −ε₀·∇²φ. Returns the largest error of φ at six nodes, in V.
double manufactured_error(CaseRunner& runner, const std::vector<Ends>& axes, int cells) {
  std::vector<std::string> factors;
  double square = 0;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    factors.push_back(axes[axis].formula(kCartesianAxes[axis]));
    square += axes[axis].k * axes[axis].k;
  }
  const std::string shape = fmt::format("{}", fmt::join(factors, " * "));
  std::vector<std::string> walls;
  for (std::size_t side = 0; side < 2 * axes.size(); ++side) {
    const char* field = side % 2 == 0 ? axes[side / 2].low : axes[side / 2].high;
    if (field == nullptr) continue;
    walls.push_back(fmt::format("{}={{field='{}'{}}}", side_name({}, static_cast<int>(side)), field,
                                field[0] == 'c' ? ", potential='" + shape + "'" : ""));
  }
  Overrides overrides{
      fmt::format("grid={{cells=[{}], size=[{}]}}", fmt::join(std::vector(axes.size(), cells), ","),
                  fmt::join(std::vector(axes.size(), 1), ",")),
      fmt::format("boundary={{{}}}", fmt::join(walls, ", ")),
      axes.size() == 3 ? "species={}"
                       : fmt::format("species.ions.density=n0 + epsilon_0 * {} / q_e * {}", square, shape)};
  // The multiples of 1/5 of the box are nodes of all grids in this test.
  std::vector<double> exact;
  for (int probe = 0; probe < 6; ++probe) {
    std::vector<double> place;
    exact.push_back(1);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      place.push_back(0.2 * static_cast<double>((probe + axis) % 6));
      exact.back() *= axes[axis].at(place.back());
    }
    overrides.push_back(fmt::format("output.history.probes.p{}=[{}]", probe, fmt::join(place, ",")));
  }
  const Table history = runner.run("manufactured", overrides);
  std::vector<double> errors{0};
  for (int probe = 0; probe < 6; ++probe)
    errors.push_back(history[fmt::format("p{}_potential", probe)][0] - exact[probe]);
  return largest_change(errors);
}

Case manufactured(int dimensions) {
  return {fmt::format("manufactured_{}d", dimensions),
          fmt::format("known potentials in {}D on odd grids, for every mix of sides", dimensions),
          [=](CaseRunner& runner) -> Measurements {
            double worst = 2;
            for (int mix = 0; mix < static_cast<int>(std::pow(5, dimensions)); ++mix) {
              std::vector<Ends> axes;
              for (int rest = mix; std::ssize(axes) < dimensions; rest /= 5) axes.push_back(kEnds[rest % 5]);
              if (std::none_of(axes.begin(), axes.end(), std::mem_fn(&Ends::has_conductor))) continue;
              if (dimensions == 3) remove_charge(axes);
              const double order =
                  std::log(manufactured_error(runner, axes, 15) / manufactured_error(runner, axes, 45)) /
                  std::log(3);
              if (!(std::abs(order - 2) <= std::abs(worst - 2)) && !std::isnan(worst)) worst = order;
            }
            return {{"the worst order", worst, 2, 0.2, Measurement::Test::absolute}};
          }};
}

Measurements layered(CaseRunner& runner) {
  const Table history = runner.run("layered_dielectric");
  const double field = 100 / (3e-3 / 5 + 5e-3 + 2e-3 / 1000);
  // The tolerance allows for the conductances of the edges, which are stored in single precision.
  return {{"charge in C/m²", history["x_high_charge"][0], kEpsilon0 * field, 1e-5},
          {"potential in the gap in V", history["gap_potential"][0], field * (3e-3 / 5 + 2e-3), 1e-5}};
}

/// The slab and the vacuum gap are two capacitors in parallel, which hold the absorbed charge.
Measurements charged_dielectric(CaseRunner& runner) {
  Measurements measurements;
  for (const double thickness : {4e-3, 4.3e-3, 4.8e-3}) {
    const Table history =
        runner.run("charged_dielectric", {fmt::format("constants.thickness={}", thickness)});
    const double gap = 64e-3 - thickness;
    const double face = -1e11 * kElementaryCharge / (kEpsilon0 * (4 / thickness + 1 / gap));
    measurements.push_back({fmt::format("potential in V, slab of {:.1f} mm", 1e3 * thickness),
                            history["middle_potential"].back(), face * 30e-3 / gap, 1e-3});
  }
  return measurements;
}

Measurements coaxial(CaseRunner& runner) {
  return {{"charge in C/m", runner.run("coaxial")["core_charge"][0], 2 * kPi * kEpsilon0 * 100 / std::log(4),
           0.02}};
}

Measurements rlc(CaseRunner& runner) {
  const Table history = runner.run("rlc_circuit");
  const Signal current{history["time"], {history["x_high_current"].begin(), history["x_high_current"].end()}};
  const Wave wave = fit_standing_wave(current, 1e7, 1e8);
  const double damping = 2 / (2 * 1e-6);
  return {{"frequency in rad/s", wave.frequency,
           std::sqrt((0.01 / kEpsilon0 + 1 / 2e-9) / 1e-6 - damping * damping), 0.005},
          {"rate in 1/s", wave.rate, -damping, 0.005}};
}

}  // namespace

std::vector<Case> electrostatic_cases() {
  return {manufactured(1),
          manufactured(2),
          manufactured(3),
          {"layered_dielectric", "slabs of permittivity 5 and 1000 between plates", layered},
          {"charged_dielectric", "charge on a slab whose face lies on a node or between nodes",
           charged_dielectric},
          {"coaxial", "a coaxial capacitor", coaxial},
          {"rlc_circuit", "an empty gap in a series circuit", rlc}};
}

}  // namespace tonks
