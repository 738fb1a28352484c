#include "app/run/study_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/run/table.hpp"
#include "core/base/statistics.hpp"
#include "core/problem/cycles.hpp"
#include "io/output/folder.hpp"

namespace tonks {
namespace {

std::span<const double> last_rows(const Table& cycles, const std::string& name, i64 rows) {
  return std::span(cycles[name]).last(std::min<std::size_t>(rows, cycles[name].size()));
}

/// The watched columns that change by more than a fraction in their last rows, each with its change.
std::vector<std::string> drifting(const Problem& problem, const Table& cycles, i64 rows, double tolerance) {
  std::vector<std::string> found;
  for (const CycleColumn& column : cycle_columns(problem)) {
    if (column.scale.empty() || last_rows(cycles, column.name, rows).size() < 8) continue;
    const Drift drift(last_rows(cycles, column.name, rows));
    const double scale = mean_of(last_rows(cycles, column.scale, rows));
    if (drift.exceeds(tolerance * scale))
      found.push_back(fmt::format("{} by {:.2g} %", column.name, 100 * drift.change / scale));
  }
  return found;
}

void judge_until(const Problem& problem, const Table& cycles, StudyRecord& study,
                 std::vector<std::string>& warnings) {
  const SteadyStop& until = *problem.until;
  const i64 averaged = study.last_cycle - study.settled_cycle;
  study.is_steady = study.settled_cycle > 0 && averaged >= until.then;
  if (study.settled_cycle == 0) {
    const std::vector<std::string> causes = drifting(problem, cycles, until.over, until.tolerance);
    warnings.push_back(fmt::format(
        "time.until: the run has reached its limit of {} periods before a steady state.{} Raise time.steps "
        "or time.end, and add --resume.",
        study.last_cycle,
        causes.empty() ? "" : fmt::format(" The last periods have changed {}.", fmt::join(causes, ", "))));
  } else if (averaged < until.then) {
    warnings.push_back(
        fmt::format("time.until: the run has reached its limit after {} of the {} periods of its averages.",
                    averaged, until.then));
  } else if (const auto causes =
                 drifting(problem, cycles, averaged,
                          3 * until.tolerance *
                              std::max(1.0, static_cast<double>(averaged) / static_cast<double>(until.over)));
             !causes.empty()) {
    warnings.push_back(
        fmt::format("time.until: the averaged periods have still changed {}. If this is a drift, raise "
                    "'over'. If it is noise, raise 'then'.",
                    fmt::join(causes, ", ")));
  }
  const auto is_gone = [&](const Species& one) { return cycles[one.name + "_number"].back() == 0; };
  for (const Species& species : problem.species) {
    if (species.count > 0 && is_gone(species))
      warnings.push_back(fmt::format(
          "time.until: no particle of '{}' is left. The discharge may have gone out.", species.name));
  }
}

StudyRecord::OfControl judge_control(const Control& control, const StudyStatus::OfControl& status,
                                     const StudyRecord& study, std::vector<std::string>& warnings) {
  const StudyRecord::Mean& held = study[control.hold];
  // A control that has not acted gets no allowance for its noise.
  const bool has_acted = !status.is_measuring && !status.has_given_up && !status.is_at_limit;
  const bool is_reached = std::abs(held.value - control.target) <=
                          std::max(0.02 * std::abs(control.target), has_acted ? 3 * held.error : 0);
  if (!is_reached)
    warnings.push_back(fmt::format(
        "{}: {} is {:.4g}, and has not reached {:.6g}. {}", control.key(), control.hold, held.value,
        control.target,
        status.has_given_up
            ? fmt::format("It does not respond to a change of '{}' near {:.6g}. Try another first guess.",
                          control.constant, control.first)
        : status.is_at_limit  ? fmt::format("It cannot be reached with '{}' from {:.6g} to {:.6g}.",
                                            control.constant, control.low, control.high)
        : status.is_measuring ? "The run has ended before the control found the direction. Run more periods."
                              : "Run more periods."));
  return {control.name, control.constant, control.hold, control.target, is_reached};
}

}  // namespace

std::optional<StudyRecord> judge_study(const Problem& problem, const StudyStatus& status,
                                       const std::filesystem::path& folder,
                                       std::vector<std::string>& warnings) {
  if (problem.output.cycle == 0) return std::nullopt;
  const Table cycles(folder / kCycleFile);
  const std::vector<double>& numbers = cycles["cycle"];
  if (numbers.empty()) return std::nullopt;
  StudyRecord study{.last_cycle = static_cast<i64>(numbers.back()), .settled_cycle = status.settled};
  const i64 rows = status.settled > 0 && study.last_cycle > status.settled
                       ? study.last_cycle - status.settled
                       : divide_up(std::ssize(numbers), 4);
  study.first_cycle = static_cast<i64>(last_rows(cycles, "cycle", rows).front());
  for (const std::string& name : std::span(cycles.names()).subspan(2)) {
    const std::span<const double> values = last_rows(cycles, name, rows);
    study.means.push_back({name, mean_of(values), standard_error(values)});
  }
  if (const StudyRecord::Mean& residual = study["energy_residual"];
      std::abs(residual.value) > 0.01 + 3 * residual.error)
    warnings.push_back(
        fmt::format("output.cycles: the balance of the energy is wrong by {:.2g} %. Try a smaller time.step, "
                    "smaller cells and more particles.",
                    100 * residual.value));
  if (problem.until) judge_until(problem, cycles, study, warnings);
  for (std::size_t k = 0; k < problem.controls.size(); ++k)
    study.controls.push_back(judge_control(problem.controls[k], status.controls[k], study, warnings));
  return study;
}

}  // namespace tonks
