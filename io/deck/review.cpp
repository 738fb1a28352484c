#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/survey.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

/// Two digits, rounded down, so that the advice "or less" holds.
std::string at_most(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.2g}", std::floor(value / unit * (1 + 1e-12)) * unit);
}

void review_time_step(const Section& top, const Problem& problem, bool allow_unstable) {
  const double frequency = peak_plasma_frequency(problem.grid, problem.species);
  const double phase = frequency * problem.time_step;
  // At 0.5 the plasma frequency is 1 % off.
  if (phase <= 0.5) return;
  const auto own = [](const Species& species) {
    return plasma_frequency(species, species.survey.peak_density);
  };
  const Species& fastest =
      *std::max_element(problem.species.begin(), problem.species.end(),
                        [&](const Species& a, const Species& b) { return own(a) < own(b); });
  const std::string finding = fmt::format("ωp·dt = {:.3g} for '{}'", phase, fastest.name);
  const std::string advice = fmt::format("Use {} s or less", at_most(0.2 / frequency));
  const Section time = top.table("time");
  if (phase < 2 * (1 - 1e-12)) {
    time.warn("step", fmt::format("{}, so plasma oscillations are poorly resolved. {}.", finding, advice));
  } else if (allow_unstable) {
    time.warn("step", fmt::format("{}; the scheme is unstable from 2. {}.", finding, advice));
  } else {
    time.fail("step",
              fmt::format("{}; the scheme is unstable from 2. {}, or set numerics.allow_unstable = true.",
                          finding, advice));
  }
}

void review_cells(const Section& top, const Problem& problem, const Species& species) {
  const Grid& grid = problem.grid;
  const double debye_length = species.survey.debye_length;
  // The finite-grid instability sets in at about π Debye lengths to a cell.
  if (!is_electron_like(species) || debye_length == 0 || grid.largest_spacing() < 3 * debye_length) return;
  std::vector<double> cells(grid.dimensions);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    cells[axis] = std::max<double>(grid.cells[axis], std::ceil(grid.size[axis] / debye_length * (1 - 1e-9)));
  }
  top.table("grid").warn(
      "cells", fmt::format("a cell is {:.3g} Debye lengths of '{}' wide, so the grid will heat the plasma. "
                           "Use cells = [{}].",
                           grid.largest_spacing() / debye_length, species.name, fmt::join(cells, ", ")));
}

void review_motion(const Section& top, const Problem& problem, const Species& species) {
  const Section time = top.table("time");
  const double cells = cells_per_step(problem, species);
  if (cells > 1 + 1e-9) {
    time.warn("step",
              fmt::format("'{}' cross {:.3g} cells per step, and skip over the field. Use {} s or less.",
                          species.name, cells, at_most(problem.time_step / cells)));
  }
  double counts = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double boxes = species.survey.speed(axis, 1) * problem.time_step / problem.grid.size[axis];
    counts = std::max(counts, std::ldexp(boxes, 8 * bytes_of(problem.numerics.precision)));
  }
  if (counts > 0 && counts < 10) {
    time.warn(
        "step",
        fmt::format("in a step '{}' move {:.2g} times the resolution of a position, so rounding distorts "
                    "their motion. Use a longer step or a smaller box.",
                    species.name, counts));
  }
}

void review_count(const Section& section, const Problem& problem, const Species& species) {
  const bool noisy = species.loading == Loading::random || species.survey.debye_length > 0;
  const double densest = species.survey.peak_density * problem.grid.cell_volume() / species.weight;
  if (species.charge == 0 || densest > (noisy ? 10 : 1) * (1 - 1e-9)) return;
  const std::string key = section.has("weight") ? "weight" : "per_cell";
  const double mean = static_cast<double>(species.count) / static_cast<double>(problem.grid.nodes().count());
  section.warn(
      key, fmt::format(
               "there are {:.3g} particles per cell at most, so noise will rule the field. Use {:.3g} or {}.",
               densest, key == "weight" ? species.weight * densest / 16 : mean * 16 / densest,
               key == "weight" ? "less" : "more"));
}

}  // namespace

void review_physics(const Section& top, const Problem& problem) {
  const bool allow_unstable = top.table("numerics")["allow_unstable"].boolean();
  if (!top.is_sound("grid") || !top.is_sound("time.step")) return;
  review_time_step(top, problem, allow_unstable);
  for (const Species& species : problem.species) {
    if (species.count == 0) continue;
    review_cells(top, problem, species);
    review_motion(top, problem, species);
    review_count(top.table("species").table(species.name), problem, species);
  }
}

}  // namespace tonks
