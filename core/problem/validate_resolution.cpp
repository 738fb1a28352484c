// Checks that the cell, the time step and the number of particles resolve the plasma.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/constants.hpp"
#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/source_map.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Formats a value with two significant digits. Rounds down, so that the advice "or less" is correct.
std::string at_most(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.2g}", std::floor(value / unit * (1 + 1e-12)) * unit);
}

void check_oscillation(Findings& findings, const std::string& key, double phase, const std::string& finding,
                       const std::string& advice, bool allow_unstable) {
  // `phase` is ωp·dt. Leapfrog gives sin(ω·dt/2) = ωp·dt/2. So the frequency is 1 % too high at ωp·dt = 0.5,
  // and the scheme is unstable from ωp·dt = 2.
  if (phase <= 0.5) return;
  if (phase < 2 * (1 - 1e-12)) {
    findings.warn(key, fmt::format("{}, so plasma oscillations are poorly resolved. {}.", finding, advice));
  } else if (allow_unstable) {
    findings.warn(key, fmt::format("{}; the scheme is unstable from 2. {}.", finding, advice));
  } else {
    findings.error(
        key, fmt::format("{}; the scheme is unstable from 2. {}, or set numerics.allow_unstable = true.",
                         finding, advice));
  }
}

double own_frequency(const Species& species) {
  return plasma_frequency(species, species.estimates.peak_density);
}

void check_time_step(Findings& findings, const Problem& problem, bool allow_unstable) {
  const double frequency =
      std::min(peak_plasma_frequency(problem.grid, problem.species), screened_frequency_limit(problem));
  if (frequency == 0) return;
  const Species& fastest = *std::max_element(
      problem.species.begin(), problem.species.end(),
      [](const Species& a, const Species& b) { return own_frequency(a) < own_frequency(b); });
  const double phase = frequency * problem.time_step;
  check_oscillation(findings, "time.step", phase, fmt::format("ωp·dt = {:.3g} for '{}'", phase, fastest.name),
                    fmt::format("Use {} s or less", at_most(0.2 / frequency)), allow_unstable);
}

void check_subcycle(Findings& findings, const Problem& problem, const Species& species, bool allow_unstable) {
  const double phase = std::min(peak_plasma_frequency(problem.grid, problem.species, species.subcycle),
                                screened_frequency_limit(problem)) *
                       problem.push_interval(species);
  check_oscillation(
      findings, species.key() + ".subcycle", phase, fmt::format("ωp·dt·subcycle = {:.3g}", phase),
      fmt::format("Use {:.0f} or less", std::max(1.0, std::floor(0.2 * species.subcycle / phase))),
      allow_unstable);
}

void check_cells(Findings& findings, const Problem& problem, const Species& species) {
  const Grid& grid = problem.grid;
  const InitialEstimates& estimates = species.estimates;
  const double debye_length = estimates.debye_length;
  // The finite-grid instability starts at about dx = π·λD. The energy-conserving scheme has this instability
  // only if the plasma drifts through the grid faster than its thermal speed.
  if (!is_electron_like(species) || debye_length == 0 || grid.largest_spacing() < 3 * debye_length) return;
  std::vector<double> cells(grid.dimensions);
  bool drifts = false;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    cells[axis] = std::max<double>(grid.cells[axis], std::ceil(grid.size[axis] / debye_length * (1 - 1e-9)));
    drifts = drifts || estimates.drift[axis] > estimates.thermal_speed[axis];
  }
  const bool conserving = problem.numerics.scheme == Scheme::energy_conserving;
  if (conserving && !drifts) return;
  findings.warn(
      "grid.cells",
      fmt::format("a cell is {:.3g} Debye lengths of '{}' wide, {}. Use cells = [{}]{}.",
                  grid.largest_spacing() / debye_length, species.name,
                  conserving ? "and they drift faster than their thermal speed, so even the "
                               "energy-conserving scheme turns their drift into heat"
                             : "so the grid will heat the plasma",
                  fmt::join(cells, ", "), drifts ? "" : ", or numerics.scheme = \"energy_conserving\""));
}

/// Warns that the push interval is too long by `factor`. The warning names `subcycle` if a smaller subcycle
/// is sufficient, and otherwise the time step.
void warn_of_long_push(Findings& findings, const Problem& problem, const Species& species,
                       const std::string& finding, double factor) {
  if (species.subcycle >= factor) {
    return findings.warn(species.key() + ".subcycle", fmt::format("{}. Use {:.0f} or less.", finding,
                                                                  std::floor(species.subcycle / factor)));
  }
  findings.warn("time.step",
                fmt::format("{}. Use {} s or less.", finding, at_most(problem.time_step / factor)));
}

void check_motion(Findings& findings, const Problem& problem, const Species& species) {
  const char* interval_name = species.subcycle > 1 ? "push" : "step";
  const double cells = cells_per_push(problem, species);
  if (problem.fields.self_consistent && cells > 1 + 1e-9) {
    warn_of_long_push(findings, problem, species,
                      fmt::format("'{}' cross {:.3g} cells per {}, and skip over the field", species.name,
                                  cells, interval_name),
                      cells);
  }
  // The Boris push rotates by 2·atan(ωc·dt/2). At ωc·dt = 0.5, the gyration is 2 % too slow.
  if (const double angle = gyration_per_push(problem, species); angle > 0.5 + 1e-9) {
    warn_of_long_push(findings, problem, species,
                      fmt::format("'{}' gyrate by {:.3g} rad per {}, so their orbits are poorly resolved",
                                  species.name, angle, interval_name),
                      angle / 0.3);
  }
}

/// A weak field that the run must still resolve, in V/m: the larger of the external field and Tₑ/(e·L). L is
/// the longest side of the box.
double weak_field(const Problem& problem) {
  const double length = problem.grid.longest_side();
  double field = problem.fields.electric.estimate.peak;
  for (const Species& species : problem.species) {
    if (!is_electron_like(species) || !problem.fields.self_consistent) continue;
    const double speed = species.estimates.thermal_speed[0];
    field = std::max(field, species.mass * speed * speed / kElementaryCharge / length);
  }
  return field;
}

void check_rounding(Findings& findings, const Problem& problem, const Species& species) {
  if (problem.numerics.precision != Precision::float32) return;
  const char* advice = "Set or raise its 'subcycle', or use numerics.precision = \"double\".";
  const double interval = problem.push_interval(species);
  double counts = 0;
  double speed = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    speed = std::max(speed, species.estimates.speed(axis, 1));
    counts = std::max(counts, species.estimates.speed(axis, 1) * interval / problem.grid.size[axis] * 0x1p32);
  }
  const double kick = std::abs(species.charge) / species.mass * weak_field(problem) * interval;
  if (counts > 0 && counts < 10) {
    findings.warn("time.step", fmt::format("in a step '{}' move {:.2g} times the resolution of a "
                                           "position, so rounding distorts their motion. {}",
                                           species.name, counts, advice));
  } else if (kick > 0 && kick < 0x1p-23 * speed) {
    findings.warn("time.step", fmt::format("in a step a field of {:.2g} V/m changes the speed of '{}' by "
                                           "{:.2g} of itself, which rounding loses. {}",
                                           weak_field(problem), species.name, kick / speed, advice));
  }
}

void check_relativity(Findings& findings, const Problem& problem, const Species& species) {
  const InitialEstimates& estimates = species.estimates;
  const double thermal =
      *std::max_element(estimates.thermal_speed.begin(), estimates.thermal_speed.end()) / kSpeedOfLight;
  const double speed = estimates.fastest_drift / kSpeedOfLight + (species.listed.empty() ? thermal : 0);
  if (!problem.numerics.relativistic && speed > 0.2) {
    findings.warn(species.key(),
                  fmt::format("the particles move at {:.2g} c. Set numerics.relativistic = true.", speed));
  } else if (problem.numerics.relativistic && species.listed.empty() && !species.distribution.tables &&
             thermal * thermal > 0.02 && !std::ranges::all_of(species.temperature, &Formula::is_zero)) {
    findings.warn(
        species.key() + ".temperature",
        fmt::format(
            "it is {:.2g} of the rest energy, and differs between the axes. So the momenta "
            "are drawn from a Maxwellian, not from Jüttner's distribution. For that, give one temperature.",
            thermal * thermal));
  }
}

/// The largest potential difference that accelerates a particle from a surface, in V. It uses the constant
/// potentials of the electrodes. A surface without such a potential may have any potential between them.
double largest_fall(const Problem& problem, const Surface& start, double charge) {
  const auto is_fixed = [](const Surface& surface) {
    return surface.is_conductor() && !surface.has_circuit() && surface.drive.is_constant();
  };
  // A particle is accelerated towards a lower value of this height.
  const auto height = [&](const Surface& surface) { return (charge < 0 ? -1 : 1) * surface.drive({}); };
  std::vector<double> heights;
  for (const Surface& surface : problem.surfaces) {
    if (is_fixed(surface)) heights.push_back(height(surface));
  }
  if (heights.empty()) return 0;
  return (is_fixed(start) ? height(start) : std::ranges::max(heights)) - std::ranges::min(heights);
}

/// Checks the speed √(2·|q|·ΔV/m) that an emitted particle can reach, where ΔV is its largest fall.
void check_gun(Findings& findings, const Problem& problem, const Source& source, const Species& species) {
  const double fall = largest_fall(problem, problem.surfaces[source.surface], species.charge);
  const double speed = std::sqrt(2 * std::abs(species.charge) * fall / species.mass);
  const std::string finding = fmt::format("after a fall through {:.4g} V, '{}'", fall, species.name);
  const double cells = std::min(speed, problem.numerics.relativistic ? kSpeedOfLight : speed) *
                       problem.push_interval(species) / problem.grid.smallest_spacing();
  if (cells > 2)
    warn_of_long_push(findings, problem, species,
                      fmt::format("{} cross {:.3g} cells in one push", finding, cells), cells);
  if (speed > 0.2 * kSpeedOfLight && !problem.numerics.relativistic) {
    findings.warn(
        source.key(),
        fmt::format("{} are too fast for Newton's mechanics. Set numerics.relativistic = true.", finding));
  }
}

void check_count(Findings& findings, const Problem& problem, const Species& species) {
  const bool noisy = species.loading == Loading::random || species.estimates.debye_length > 0;
  const Metric metric(problem.grid);
  const double densest = species.weighting == Weighting::density
                             ? species.per_cell
                             : species.estimates.peak_density * metric.cell_volume() / species.weight *
                                   (species.weighting == Weighting::radial ? metric.mean_jacobian() : 1);
  if (species.charge == 0 || densest > (noisy ? 10 : 1) * (1 - 1e-9)) return;
  const bool by_weight = species.per_cell == 0;
  const double mean =
      species.weighting == Weighting::density
          ? species.per_cell
          : static_cast<double>(species.count) / static_cast<double>(problem.grid.cell_count());
  findings.warn(
      species.count_key(),
      fmt::format(
          "there are {:.3g} particles per cell at most, so the field is mostly noise. Use {:.3g} or {}.",
          densest, by_weight ? species.weight * densest / 16 : mean * 16 / densest,
          by_weight ? "less" : "more"));
}

}  // namespace

void validate_resolution(const Problem& problem, Findings& findings) {
  const bool allow_unstable = problem.numerics.allow_unstable;
  if (!findings.are_valid({"grid", "time.step"})) return;
  for (const Source& source : problem.sources) {
    for (const Source::Product& product : source.products) {
      if (source.surface >= 0 && !is_off(source) &&
          findings.are_valid({source.key(), "species", "boundary", "object"}))
        check_gun(findings, problem, source, problem.species[product.species]);
    }
  }
  const bool plasma = problem.fields.self_consistent;
  if (plasma) check_time_step(findings, problem, allow_unstable);
  for (const Species& species : problem.species) {
    if (species.count == 0 && !species.gains) continue;

    if (plasma && species.subcycle > 1) check_subcycle(findings, problem, species, allow_unstable);
    if (plasma) check_cells(findings, problem, species);
    check_motion(findings, problem, species);
    check_rounding(findings, problem, species);
    check_relativity(findings, problem, species);
    if (plasma && species.listed.empty() && !species.gains) check_count(findings, problem, species);
  }
}

}  // namespace tonks
