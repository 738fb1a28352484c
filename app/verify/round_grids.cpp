// Plasmas and beams on cylindrical and spherical grids.
#include <fmt/format.h>

#include "app/verify/case.hpp"
#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

using Test = Measurement::Test;

/// The mean over z of the electron density at the radial node `node`, in units of 1e15 m⁻³.
double density_at(const CaseRunner& runner, int node, int radial_cells) {
  const std::vector<double> density = runner.last_array("fields", "electrons_density");
  std::vector<double> line;
  for (std::size_t i = node; i < density.size(); i += radial_cells + 1) line.push_back(density[i] / 1e15);
  return mean_of(line);
}

/// The volume of a cell in place of that of the shape would give 4/3 on the axis, and 2 at the centre.
Measurements uniform_at_the_start(CaseRunner& runner) {
  Measurements measurements;
  for (const std::string geometry : {"cylindrical", "spherical"}) {
    for (const int shape : {1, 2, 3}) {
      runner.run("round_plasma",
                 {fmt::format("grid={{geometry='{}', cells=[8], size=['4 * debye']}}", geometry),
                  fmt::format("numerics.shape={}", shape), "time.steps=0", "output.fields={}"},
                 true);
      measurements.push_back(
          {fmt::format("n(0) / n0, {}, shape {}", geometry, shape), density_at(runner, 0, 8), 1, 0.001});
    }
  }
  return measurements;
}

/// The time average over about ten thermal crossings of the cylinder. The density on the axis scatters by 1.6
/// % among seeds.
Measurements uniform_in_time(CaseRunner& runner) {
  Measurements measurements;
  for (const int shape : {1, 2, 3}) {
    const Table history =
        runner.run("round_plasma",
                   {"grid={geometry='cylindrical', cells=[16, 8], size=['8 * debye', '4 * debye']}",
                    fmt::format("numerics.shape={}", shape), "species.electrons.per_cell=256",
                    "time.steps=1500", "output.fields={average=1250, stride=2}"},
                   true);
    measurements.push_back({fmt::format("n(0) / n0, shape {}", shape), density_at(runner, 0, 16), 1, 0.05});
    measurements.push_back({fmt::format("change of the energy, shape {}", shape),
                            largest_change(history["total_energy"]) / history["total_energy"][0], 0, 0.002,
                            Test::absolute});
  }
  return measurements;
}

/// The largest error of the potential exp(−r²)·cos(2.2·z + 0.4), or of exp(−r²) in 1D.
double manufactured_error(CaseRunner& runner, const std::string& geometry, int dimensions, int cells) {
  const char* potential = dimensions == 2 ? "exp(-r^2) * cos(b * z + 0.4)" : "exp(-r^2)";
  Overrides overrides{fmt::format("constants.cells={}", cells)};
  if (dimensions == 1) {
    overrides = {fmt::format("grid={{geometry='{}', cells=[{}], size=[1]}}", geometry, cells),
                 fmt::format("boundary={{r_high={{field='conductor', potential='{}'}}}}", potential),
                 fmt::format("species.ions.density=dn * (10 + ({} - 4 * r^2) * {})",
                             geometry == "spherical" ? 6 : 4, potential)};
  }
  runner.run("manufactured_round", overrides, true);
  const std::vector<double> found = runner.last_array("fields", "potential");
  double largest = 0;
  for (int i = 0; i < std::ssize(found); ++i) {
    const int row = i / (cells + 1);
    const double r = 1.0 * (i % (cells + 1)) / cells;
    const double exact = std::exp(-r * r) * (dimensions == 2 ? std::cos(2.2 * row / cells + 0.4) : 1);
    largest = std::max(largest, std::abs(found[i] - exact));
  }
  return largest;
}

Measurements order_of_convergence(CaseRunner& runner) {
  Measurements measurements;
  for (const auto& [geometry, dimensions] :
       {std::pair{"cylindrical", 1}, {"spherical", 1}, {"cylindrical", 2}}) {
    const double ratio = manufactured_error(runner, geometry, dimensions, 8) /
                         manufactured_error(runner, geometry, dimensions, 32);
    measurements.push_back(
        {fmt::format("order, {} {}D", geometry, dimensions), std::log2(ratio) / 2, 2, 0.1, Test::absolute});
  }
  return measurements;
}

/// Calls `error(row, first_row)` for each point of the tracks, and returns the largest magnitude.
template <class Error>
double largest_along(const Table& tracks, const Error& error) {
  double largest = 0;
  for (std::size_t row = 0; row < tracks["time"].size(); ++row) {
    const double own = std::abs(error(row, static_cast<std::size_t>(tracks["particle"][row])));
    largest = own <= largest ? largest : own;
  }
  return largest;
}

Measurements orbits(CaseRunner& runner) {
  const auto tracks_with = [&](const char* field) {
    runner.run("round_orbits", {field});
    return Table(runner.output() / "tracks/electrons.csv");
  };
  const Table free = tracks_with("fields={self_consistent=false}");
  const double radius_error = largest_along(free, [&](std::size_t row, std::size_t first) {
    const double time = free["time"][row];
    return free["r"][row] -
           std::hypot(free["r"][first] + free["vr"][first] * time, free["vtheta"][first] * time);
  });
  const Table mirror = tracks_with("constants.B0=2 mT");
  const auto canonical = [&](std::size_t row) {
    const double r = mirror["r"][row];
    const double field = 2e-3 * (1 + std::pow(mirror["z"][row] / 0.1, 2));
    return r * mirror["vtheta"][row] - kElementaryCharge / kElectronMass * r * r * field / 2;
  };
  const double change = largest_along(
      mirror, [&](std::size_t row, std::size_t first) { return canonical(row) - canonical(first); });
  // The particles start at 1 cm, with 1e6 m/s.
  return {{"error of r on a straight line, in cm", 100 * radius_error, 0, 1e-4, Test::absolute},
          {"change of the canonical Pθ / (m·r·v)", change / 1e4, 0, 1e-4, Test::absolute}};
}

Signal axial_mode(CaseRunner& runner, const Overrides& overrides) {
  return mode_signal(runner.run("trivelpiece_gould", overrides), "phi_0_1", electron_plasma_frequency(1e15));
}

/// The roots of kr²·[1 − ωp²/(ω² − ωc²)] + k²·[1 − ωp²/ω²] = 0, with kr·b = 2.40483. The lower root is taken.
Measurements trivelpiece_gould(CaseRunner& runner) {
  Measurements measurements;
  for (const auto& [kb, strength] : {std::pair{1.0, 2.0}, {2.0, 2.0}, {5.0, 10.0}}) {
    const double along = kb * kb / (kb * kb + 2.40483 * 2.40483);
    const double hybrid = 1 + strength * strength;
    const double root = std::sqrt(hybrid / 2 - std::sqrt(hybrid * hybrid / 4 - along * strength * strength));
    const Signal signal = axial_mode(
        runner, {fmt::format("constants.kb={}", kb), fmt::format("constants.strength={}", strength)});
    measurements.push_back({fmt::format("ω / ωp, kb = {}, ωc/ωp = {}", kb, strength),
                            fit_standing_wave(signal, 0.1, 1.2).frequency, root, 0.01});
  }
  return measurements;
}

/// In a strong B, the complex frequency is k/K times the Landau root at K·λD = 0.5, with K² = k² + kr². Here
/// k = kr.
Measurements trivelpiece_gould_damping(CaseRunner& runner) {
  const Signal signal =
      axial_mode(runner, {"constants.kb=2.40483", "constants.strength=18", "constants.ripple=0.02",
                          "grid.cells=[16, 32]", "time.end=22 / omega_p",
                          "species.electrons.temperature=[0, 0, 'n0 * q_e / epsilon_0 / (8 * k^2) eV']",
                          "species.electrons.per_cell=987"});
  const Wave wave = fit_standing_wave(signal.between(5.5, 21), 0.5, 2);
  return {{"frequency / ωp", wave.frequency, 1.00102, 0.01}, {"rate / ωp", wave.rate, -0.10844, 0.05}};
}

Measurements brillouin_flow(CaseRunner& runner) {
  const auto largest_change_of_radius = [&](const Overrides& overrides) {
    runner.run("brillouin_flow", overrides);
    const Table tracks(runner.output() / "tracks/electrons.csv");
    std::vector<double> radii(tracks["r"].size() / 256);
    for (std::size_t row = 0; row < 256 * radii.size(); ++row)
      radii[row / 256] += std::pow(tracks["r"][row], 2);
    for (double& radius : radii) radius = std::sqrt(radius);
    return largest_change(radii) / radii[0];
  };
  return {
      {"change of the rms radius, 1D", largest_change_of_radius({}), 0, 0.01, Test::absolute},
      {"change of the rms radius, r-z",
       largest_change_of_radius({"grid.cells=[64, 4]", "grid.size=['2 * a', 'a']"}), 0, 0.01, Test::absolute},
      {"the same with the opposite rotation", largest_change_of_radius({"constants.rotation=-0.5"}), 0.1, 0,
       Test::at_least}};
}

/// z = r0·√(2/K)·∫exp(s²) ds from 0 to √ln(r/r0), with the perveance K = 4.792e-4. A uniform beam has r =
/// √2·r_rms.
Measurements beam_spread(CaseRunner& runner) {
  Measurements measurements;
  for (const auto& [length, radius] : {std::pair{32.95, 1.25}, {69.29, 2.0}, {100.0, 2.891}}) {
    runner.run("beam_spread", {fmt::format("constants.L={} mm", length)});
    const std::vector<double> counts = runner.last_array("histograms/exit", "particles");
    double total = 0;
    double square = 0;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      total += counts[bin];
      square += counts[bin] * std::pow(0.02 * (static_cast<double>(bin) + 0.5), 2);
    }
    measurements.push_back(
        {fmt::format("radius in mm at z = {} mm", length), std::sqrt(2 * square / total), radius, 0.01});
  }
  return measurements;
}

/// The currents follow from β² and α² of Langmuir and Blodgett, for radii of 2 mm and 10 mm and 1 kV.
Case langmuir_blodgett(const std::string& geometry, double outward, double inward) {
  return {
      "langmuir_blodgett_" + geometry, "space-charge-limited current on a " + geometry + " grid",
      [=](CaseRunner& runner) -> Measurements {
        const auto current = [&](const char* cathode, const char* anode, const char* radius, double limit,
                                 const char* transit) {
          const Table history = runner.run(
              "langmuir_blodgett",
              {"grid.geometry=" + geometry, fmt::format("constants.limit={}", limit),
               fmt::format("constants.transit={}", transit),
               fmt::format("constants.area={} * {}",
                           geometry == "spherical" ? fmt::format("4 * pi * {}", radius) : "2 * pi", radius),
               fmt::format("boundary={{{}.field='conductor', {}={{field='conductor', potential='V'}}}}",
                           cathode, anode),
               fmt::format("source.cathode.wall={}", cathode)});
          return mean_after(history[fmt::format("{}_current", anode)], 0.5);
        };
        return {
            {"current in A, cathode inside", current("r_low", "r_high", "a", outward, "1 ns"), outward, 0.03},
            {"current in A, cathode outside", current("r_high", "r_low", "b", inward, "2 ns"), inward, 0.03}};
      }};
}

Measurements spherical_diode(CaseRunner& runner) {
  const double limit = 8 * kPi / 9 * kEpsilon0 * std::sqrt(2 * kElementaryCharge / kElectronMass) *
                       std::pow(1e3, 1.5) / 0.32604;
  return {{"current of the half in A", mean_after(runner.run("spherical_diode")["anode_current"], 0.5), limit,
           0.03}};
}

}  // namespace

std::vector<Case> round_grid_cases() {
  return {{"round_uniform", "the density of a uniform plasma on the axis", uniform_at_the_start},
          {"round_thermal", "the density of a thermal plasma on the axis, in r-z", uniform_in_time},
          {"round_manufactured", "the order of the potential's error on round grids", order_of_convergence},
          {"round_orbits", "orbits through the axis, and the canonical angular momentum", orbits},
          {"trivelpiece_gould", "waves in a plasma column", trivelpiece_gould},
          {"trivelpiece_gould_damping", "Landau damping in a plasma column", trivelpiece_gould_damping},
          {"brillouin_flow", "the equilibrium of a rotating electron column", brillouin_flow},
          {"beam_spread", "the spread of a round beam by its space charge", beam_spread},
          langmuir_blodgett("cylindrical", 60.491, 23.448),
          langmuir_blodgett("spherical", 0.81265, 0.11628),
          {"spherical_diode", "space-charge-limited current between spheres in r-z", spherical_diode,
           Case::Length::full}};
}

}  // namespace tonks
