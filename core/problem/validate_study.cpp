// Checks cycles.csv, the steady stop and the controls.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/problem/cycles.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

void validate_until(const Problem& problem, const SteadyStop& until, Findings& findings) {
  const i64 periods = problem.steps / problem.output.cycle;
  if (periods < until.over + until.then)
    findings.warn(
        "time.until",
        fmt::format(
            "the run is limited to {} periods, but 'over' and 'then' take {}. Raise time.steps or time.end.",
            periods, until.over + until.then));
  const auto require_samples = [&](const std::string& table, i64 steps) {
    findings.require(until.then * problem.output.cycle >= steps || !findings.is_valid(table),
                     "time.until.then",
                     fmt::format("{} needs {} periods or more for its average. Raise this key.", table,
                                 divide_up(steps, problem.output.cycle)));
  };
  for (const FieldOutput& one : problem.output.fields) {
    const bool skips_phases = one.map && one.stride > one.map->period / one.map->phases;
    require_samples(one.key(), !one.map ? one.stride : one.map->period * (skips_phases ? one.stride : 1));
  }
  for (const HistogramOutput& one : problem.output.histograms) require_samples(one.key(), one.stride);
}

void validate_hold(const Problem& problem, const Control& control, Findings& findings) {
  const std::string key = control.key() + ".hold";
  const std::vector<CycleColumn> all = cycle_columns(problem);
  // The time and the constants come first.
  const std::span columns = std::span(all).subspan(2 + problem.controls.size());
  const std::size_t index = find_column(columns, control.hold);
  if (index == columns.size()) {
    std::vector<std::string> names;
    for (const CycleColumn& column : columns) names.push_back(column.name);
    return findings.error(key, fmt::format("cycles.csv has no result '{}'. Choose from: {}.", control.hold,
                                           fmt::join(names, ", ")));
  }
  if (columns[index].undefined != nullptr)
    findings.error(key,
                   fmt::format("'{}' has no value, because {}.", control.hold, columns[index].undefined));
  const Control& first = *std::ranges::find(problem.controls, control.hold, &Control::hold);
  findings.require(&first == &control, key,
                   fmt::format("{} holds this column too. Choose another.", first.key()));
}

void validate_control(const Problem& problem, const Control& control, Findings& findings) {
  if (!findings.is_valid(control.key())) return;
  findings.require(control.value != nullptr, control.key(), "it has no parameter.");
  findings.require(control.low < control.high, control.key() + ".range",
                   "the range is empty. Put the low end first.");
  findings.require(
      control.first >= control.low && control.first <= control.high, control.key() + ".range",
      fmt::format("'{}' starts at {:.6g}, which is outside this range.", control.constant, control.first));
  if (!findings.has_errors()) validate_hold(problem, control, findings);
}

}  // namespace

void validate_study(const Problem& problem, Findings& findings) {
  const i64 cycle = problem.output.cycle;
  if (!findings.are_valid({"output.cycles", "time"})) return;
  if (cycle <= 0) {
    constexpr const char* kNeed = "this counts in periods. Add output.cycles.period.";
    findings.require(!problem.until, "time.until", kNeed);
    for (const Control& control : problem.controls) findings.error(control.key(), kNeed);
    return;
  }
  if (problem.steps < cycle)
    findings.warn("output.cycles.period", "the run is shorter than one period, so cycles.csv gets no row.");
  if (problem.until) validate_until(problem, *problem.until, findings);
  for (const Control& control : problem.controls) validate_control(problem, control, findings);
}

}  // namespace tonks
