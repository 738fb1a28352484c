#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/problem/place_text.hpp"
#include "io/deck/parts.hpp"

namespace tonks {
namespace {

void read_moments(const Entry& moments, FieldOutput& output) {
  for (const Entry& item : moments.items()) {
    const Moment moment = item.choice(kMomentNames);
    if (!moments.is_valid()) continue;
    if (output.has(moment))
      return moments.fail(fmt::format("'{}' is named twice. Name it once.", item.text()));
    output.moments.push_back(moment);
  }
}

void read_rates(const Section& section, FieldOutput& output) {
  if (!section.has("rates")) return;
  for (const Entry& item : section["rates"].items()) output.rates.push_back(item.text());
}

void read_line(const Section& section, const Section& top, const Grid& grid, PhaseMap& map) {
  map.axis = static_cast<int>(
      read_coordinate(section.value_or("axis", fmt::format("'{}'", axis_name(grid, 0))), grid));
  if (map.axis >= grid.dimensions) {
    section.fail("axis", fmt::format("the grid is {}D and has no {}. Use another axis.", grid.dimensions,
                                     axis_name(grid, map.axis)));
    map.axis = 0;
  }
  if (grid.dimensions == 1) return section.forbid({"through"}, "a 1D grid is one line");
  const std::vector<Entry> through =
      section.has("through") ? section["through"].per_axis() : std::vector<Entry>();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double place = through.empty() ? grid.coordinate(axis, 0.5) : through[axis].real();
    if (!section.is_valid("through") || !top.is_valid("grid")) continue;
    if (!grid.holds(axis, place)) return section.fail("through", outside_text(grid, axis, place));
    if (axis != map.axis) map.start[axis] = static_cast<int>(std::lround(grid.in_cells(axis, place)));
  }
}

void read_phases(const Section& section, const Section& top, const Problem& problem, PhaseMap& map) {
  const std::optional<i64> period = read_period(section, top, problem, true);
  if (!period) return;
  map.period = *period;
  const auto dividing = [&](i64 phases) {
    while (map.period % phases != 0) --phases;
    return phases;
  };
  const i64 phases = section.value_or("phases", std::to_string(dividing(200))).integer();
  if (section.is_valid("phases") && map.period % phases != 0)
    return section.fail("phases", fmt::format("they must divide the period's {} steps. Use {}.", map.period,
                                              dividing(phases)));
  map.phases = static_cast<int>(phases);
}

FieldOutput read_map(const Section& section, const Section& top, const Problem& problem) {
  const i64 window = default_window(section, problem);
  FieldOutput output{{read_schedule(section, problem.steps)}, section.name(), {}, PhaseMap{}};
  PhaseMap& map = *output.map;
  output.schedule.skips_start = true;
  read_line(section, top, problem.grid, map);
  read_phases(section, top, problem, map);
  const i64 periods =
      section.value_or("periods", std::to_string(std::clamp<i64>(window / map.period, 1, 1000000))).integer();
  output.average = periods * map.period;
  output.stride = section["stride"].integer();
  if (output.stride > map.period / map.phases &&
      (std::gcd(output.stride, map.period) > 1 || periods < output.stride) && section.is_valid() &&
      top.is_valid("time")) {
    section.fail("stride", fmt::format("some phases could get no step. Use {} or less, or else at most "
                                       "'periods' and with no factor in common with the period's {} steps.",
                                       map.period / map.phases, map.period));
  }
  const char* usual = problem.species.empty()                  ? "[]"
                      : problem.has(CollisionKind::ionization) ? "['power_density', 'ionization_rate']"
                                                               : "['power_density']";
  read_moments(section.value_or("moments", usual), output);
  read_rates(section, output);
  return output;
}

}  // namespace

std::vector<FieldOutput> read_field_outputs(const Section& section, const Section& top,
                                            const Problem& problem) {
  std::vector<FieldOutput> outputs;
  if (const Section fields = section.table("fields"); fields["enabled"].boolean() || !fields.is_valid()) {
    read_moments(fields["moments"], outputs.emplace_back(FieldOutput{read_time_average(fields, problem)}));
    read_rates(fields, outputs.back());
  } else {
    fields.exclude("enabled", {"every", "average", "stride", "moments", "rates"}, "'enabled' is false");
  }
  for (const Section& table : section.tables_in("maps")) outputs.push_back(read_map(table, top, problem));
  return outputs;
}

}  // namespace tonks
