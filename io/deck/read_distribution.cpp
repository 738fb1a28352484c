// Reads the keys that describe velocities other than by a Maxwellian.
#include <fmt/format.h>

#include "io/deck/parts.hpp"

namespace tonks {
namespace {

std::array<double, 2> read_interval(const Entry& entry) {
  const std::vector<Entry> ends = entry.items(2, "low and high");
  const std::array interval{ends[0].real(), ends[1].real()};
  if (entry.is_valid() && interval[0] > interval[1]) entry.fail("put the low end of each interval first.");
  return interval;
}

void read_velocity_range(const Section& section, const Grid& grid, Distribution& distribution) {
  const Entry entry = section["velocity_range"];
  const bool is_one = entry.items().empty() || !entry.items().front().is_list();
  const std::vector<Entry> intervals =
      is_one ? std::vector(3, entry) : entry.items(3, "a [low, high] for each component");
  for (int axis = 0; axis < 3; ++axis) {
    const std::array<double, 2> interval = read_interval(intervals[grid.file_component(axis)]);
    const bool is_used = distribution.formula->uses(kVelocity + axis);
    if (!is_one || is_used) distribution.range[axis] = interval;
    if (is_used && !distribution.is_tabulated(axis) && entry.is_valid())
      entry.fail(fmt::format("the formula uses {}, but its interval is empty. Make it wider.",
                             coordinate_name(grid, static_cast<Coordinate>(3 + axis))));
  }
}

}  // namespace

Distribution read_distribution(const Section& section, const Section& top, const Problem& problem) {
  Distribution distribution;
  section.drop_if_overridden("distribution", "kappa");
  if (!section.has("distribution")) {
    section.exclude("kappa", {"velocity_range"}, "there is no 'distribution'");
    if (section.has("kappa")) distribution.kappa = section["kappa"].real();
    if (!section.has("temperature")) section.forbid({"kappa"}, "there is no 'temperature'");
    return distribution;
  }
  section.exclude("distribution", {"kappa"}, "'distribution' gives the shape");
  distribution.formula = section["distribution"].formula();
  read_velocity_range(section, problem.grid, distribution);
  const int tabulated = int{distribution.is_tabulated(0)} + int{distribution.is_tabulated(1)} +
                        int{distribution.is_tabulated(2)};
  if (tabulated == 0 && section.is_valid("distribution") && section.is_valid("velocity_range"))
    section.fail(
        "distribution",
        "the formula uses no velocity. For a uniform distribution, give three intervals as velocity_range.");
  if (!section.is_valid() || !top.is_valid("grid")) return {};
  return distribution;
}

void apply_distribution(const Section& section, const Problem& problem, const Distribution& distribution,
                        VectorFormula& temperature, const VectorFormula& drift) {
  if (!distribution.formula) return;
  const auto is_zero = [](const VectorFormula& all) { return std::ranges::all_of(all, &Formula::is_zero); };
  const bool was_warm = !is_zero(temperature);
  for (int axis = 0; axis < 3; ++axis) {
    if (distribution.is_tabulated(axis)) temperature[axis] = {};
  }
  if (was_warm && is_zero(temperature))
    section.exclude("distribution", {"temperature"}, "'distribution' gives these components of the velocity");
  if (problem.numerics.relativistic && !(is_zero(temperature) && is_zero(drift)))
    section.fail(
        "distribution",
        "in a relativistic run, the formula must give the whole velocity. Remove 'temperature' and 'drift'.");
}

}  // namespace tonks
