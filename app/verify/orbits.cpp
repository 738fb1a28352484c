// Single particles in external fields.
#include <algorithm>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"

namespace tonks {
namespace {

constexpr double kTolerance = 0.005;

Table track_of(CaseRunner& runner, const std::string& deck) {
  runner.run(deck);
  return Table(runner.output() / "tracks/electron.csv");
}

/// An electron in a field along z rotates from x towards y. So vx − i·vy is proportional to exp(−i·ωc·t).
Measurements gyration(const Table& track, double frequency, double radius) {
  Signal velocity{track["time"], {}};
  for (std::size_t i = 0; i < velocity.time.size(); ++i)
    velocity.value.emplace_back(track["vx"][i], -track["vy"][i]);
  const auto [left, right] = std::minmax_element(track["x"].begin(), track["x"].end());
  return {{"frequency in rad/s", fit_growth(velocity).frequency, frequency, kTolerance},
          {"radius in m", (*right - *left) / 2, radius, kTolerance}};
}

/// The drift velocity along an axis: the time average of the velocity with the Hann window sin²(π·t/T). The
/// window suppresses the contribution of the gyration.
double drift(const Table& track, const std::string& axis) {
  const std::vector<double>& time = track["time"];
  const std::vector<double>& place = track[axis];
  double distance = 0;
  double duration = 0;
  for (std::size_t i = 1; i < time.size(); ++i) {
    const double weight = std::pow(std::sin(kPi * (time[i - 1] + time[i]) / (2 * time.back())), 2);
    distance += weight * (place[i] - place[i - 1]);
    duration += weight * (time[i] - time[i - 1]);
  }
  return distance / duration;
}

Measurements slow_gyration(CaseRunner& runner) {
  return gyration(track_of(runner, "gyration"), 1.75882e9, 0.00337213);
}

Measurements relativistic_gyration(CaseRunner& runner) {
  const double frequency = kElementaryCharge / (10 * kElectronMass);
  return gyration(track_of(runner, "relativistic_gyration"), frequency,
                  kSpeedOfLight * std::sqrt(0.99) / frequency);
}

Measurements exb_drift(CaseRunner& runner) {
  return {{"drift along x in m/s", drift(track_of(runner, "exb_drift"), "x"), 1e5, kTolerance}};
}

Measurements grad_b_drift(CaseRunner& runner) {
  return {{"drift along y in m/s", drift(track_of(runner, "grad_b_drift"), "y"), -2e4, kTolerance}};
}

Measurements mirror(CaseRunner& runner) {
  const Table track = track_of(runner, "magnetic_mirror");
  const auto [low, high] = std::minmax_element(track["z"].begin(), track["z"].end());
  return {{"first turn in m", *high, 0.1, kTolerance}, {"second turn in m", *low, -0.1, kTolerance}};
}

}  // namespace

std::vector<Case> orbit_cases() {
  return {
      {"gyration", "an electron in a uniform magnetic field", slow_gyration},
      {"exb_drift", "the E × B drift", exb_drift},
      {"grad_b_drift", "the grad-B drift", grad_b_drift},
      {"magnetic_mirror", "the turning points of a magnetic mirror", mirror},
      {"relativistic_gyration", "gyration at γ = 10", relativistic_gyration},
  };
}

}  // namespace tonks
