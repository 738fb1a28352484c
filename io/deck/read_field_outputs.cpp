#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/deck/parts.hpp"
#include "io/deck/places.hpp"

namespace tonks {
namespace {

bool ionizes(const Problem& problem) {
  return std::any_of(problem.collisions.begin(), problem.collisions.end(),
                     [](const Collisions& one) { return one.has(Reaction::ionization); });
}

void read_moments(const Entry& moments, const Section& top, const Problem& problem, FieldOutput& output) {
  for (const Entry& item : moments.items()) {
    const auto moment = static_cast<Moment>(item.choice());
    if (!moments.is_sound()) continue;
    if (output.has(moment)) {
      moments.fail(fmt::format("'{}' is named twice. Name it once.", item.text()));
    } else if (problem.species.empty() && top.is_sound("species")) {
      moments.fail("this has no effect, because there is no species. Remove it.");
    } else if (moment == Moment::ionization_rate && !ionizes(problem) && top.is_sound("collisions") &&
               top.is_sound("species") && top.is_sound("gas") && top.is_sound("grid")) {
      moments.fail("'ionization_rate' has no effect, because nothing ionises. Take it off the list.");
    } else {
      output.moments.push_back(moment);
    }
  }
}

void read_line(const Section& section, const Section& top, const Grid& grid, Cycle& cycle) {
  cycle.axis = section["axis"].choice();
  if (cycle.axis >= grid.dimensions) {
    section.fail("axis", fmt::format("the grid is {}D and has no {}. Use another axis.", grid.dimensions,
                                     kAxisNames[cycle.axis]));
    cycle.axis = 0;
  }
  if (grid.dimensions == 1) return section.forbid({"through"}, "a 1D grid is one line");
  const std::vector<Entry> through =
      section.has("through") ? section["through"].per_axis() : std::vector<Entry>();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double place = through.empty() ? grid.coordinate(axis, 0.5) : through[axis].real();
    if (!section.is_sound("through") || !top.is_sound("grid")) continue;
    if (!grid.holds(axis, place)) return section.fail("through", outside_text(grid, axis, place));
    if (axis != cycle.axis)
      cycle.start[axis] = static_cast<int>(std::lround((place - grid.lower[axis]) / grid.spacing(axis)));
  }
}

void read_phases(const Section& section, const Section& top, const Problem& problem, Cycle& cycle) {
  const double steps = section["period"].real() / problem.time_step;
  if (!section.is_sound("period") || !top.is_sound("time")) return;
  if (steps < 1.5 || steps > 1e12 || std::abs(steps - std::round(steps)) > 1e-6 * steps)
    return section.fail(
        "period",
        fmt::format("it is {:.7g} steps. Make time.step a whole fraction of it, such as \"1 / (400 * f)\".",
                    steps));
  cycle.period = std::llround(steps);
  const auto dividing = [&](i64 phases) {
    while (cycle.period % phases != 0) --phases;
    return phases;
  };
  const i64 phases = section.value_or("phases", std::to_string(dividing(200))).integer();
  if (section.is_sound("phases") && cycle.period % phases != 0)
    return section.fail("phases", fmt::format("they must divide the period's {} steps. Use {}.", cycle.period,
                                              dividing(phases)));
  cycle.phases = static_cast<int>(phases);
}

FieldOutput read_map(const Section& section, const Section& top, const Problem& problem) {
  FieldOutput map{{read_schedule(section, problem, problem.steps)}, section.name(), {}, Cycle{}};
  Cycle& cycle = *map.cycle;
  map.schedule.skips_start = true;
  read_line(section, top, problem.grid, cycle);
  read_phases(section, top, problem, cycle);
  const i64 periods = section["periods"].integer();
  map.average = periods * cycle.period;
  map.stride = section["stride"].integer();
  if (map.stride > cycle.period / cycle.phases &&
      (std::gcd(map.stride, cycle.period) > 1 || periods < map.stride) && section.is_sound() &&
      top.is_sound("time")) {
    section.fail("stride", fmt::format("some phases could get no step. Use {} or less, or else at most "
                                       "'periods' and with no factor in common with the period's {} steps.",
                                       cycle.period / cycle.phases, cycle.period));
  }
  const char* usual = problem.species.empty() ? "[]"
                      : ionizes(problem)      ? "['power_density', 'ionization_rate']"
                                              : "['power_density']";
  read_moments(section.value_or("moments", usual), top, problem, map);
  return map;
}

}  // namespace

std::vector<FieldOutput> read_field_outputs(const Section& section, const Section& top,
                                            const Problem& problem) {
  std::vector<FieldOutput> outputs;
  if (const Section fields = section.table("fields"); fields["enabled"].boolean() || !fields.is_sound()) {
    read_moments(fields["moments"], top, problem,
                 outputs.emplace_back(FieldOutput{read_averaged(fields, problem)}));
  } else {
    fields.exclude("enabled", {"every", "average", "stride", "moments"}, "'enabled' is false");
  }
  for (const Section& map : section.tables_in("maps")) outputs.push_back(read_map(map, top, problem));
  return outputs;
}

}  // namespace tonks
