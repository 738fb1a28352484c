#include "kernels/engine/cycles.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/statistics.hpp"

namespace tonks {

Cycles::Cycles(const RunContext& run, std::vector<Population>& populations, const FieldSolver& solver,
               std::function<void(const std::string&)> warn)
    : run_(run), populations_(populations), solver_(solver), warn_(std::move(warn)) {
  if (!is_active(run.problem)) return;
  columns_ = cycle_columns(run.problem);
  controllers_ = {run.problem.controls.begin(), run.problem.controls.end()};
  window_.resize(run.problem.until ? columns_.size() : 0);
}

void Cycles::read_flows() {
  flows_.clear();
  for (Population& population : populations_) {
    std::vector<u64> words = population.energy_flows.download();
    run_.ranks.sum(words);
    population.energy_flows.clear();
    std::vector<double>& flows = flows_.emplace_back();
    for (std::size_t k = 0; k < words.size(); k += 2)
      flows.push_back(population.species.weight * population.energy_quantum() *
                      EnergyMeter::value(&words[k]));
  }
}

std::vector<double> Cycles::totals_of(const CycleTotals& at) const {
  std::vector<double> totals(columns_.size());
  std::ranges::transform(columns_, totals.begin(),
                         [&](const CycleColumn& column) { return column.total(at); });
  return totals;
}

std::vector<double> Cycles::end_period(const HistoryRow& history, i64 next_step) {
  CycleTotals at{history, solver_.electrodes().integrals(), flows_};
  std::vector<double> row =
      before_.empty() ? std::vector<double>() : cycle_row(run_.problem, columns_, before_, totals_of(at));
  for (std::vector<double>& flows : at.flows) std::ranges::fill(flows, 0);
  before_ = totals_of(at);
  if (row.empty() || history.step == run_.problem.steps) return row;
  control(row, next_step);
  if (run_.problem.until) watch(row);
  return row;
}

/// A perturbation would disturb the measurement of another control. So each control waits for the controls
/// before it.
void Cycles::control(const std::vector<double>& row, i64 next_step) {
  if (controllers_.empty()) return;
  for (std::size_t k = 0; k < controllers_.size(); ++k) {
    const Control& own = run_.problem.controls[k];
    const StudyStatus::OfControl before = controllers_[k].status();
    const double held = row[find_column(columns_, own.hold)];
    controllers_[k].add(held);
    const StudyStatus::OfControl after = controllers_[k].status();
    if (after.has_given_up && !before.has_given_up)
      warn_(
          fmt::format("{}: by period {}, {} has not responded to a change of '{}', so '{}' stays at {:.6g}.",
                      own.key(), row[0], own.hold, own.constant, own.constant, own.first));
    if (after.is_at_limit && warned_.insert(k).second)
      warn_(
          fmt::format("{}: by period {}, '{}' has reached {:.6g}, the end of its range, and {} is {:.4g} "
                      "instead of {:.6g}.",
                      own.key(), row[0], own.constant, controllers_[k].value(), own.hold, held, own.target));
    if (before.is_measuring) break;
  }
  set_parameters();
  for (Population& population : populations_) {
    if (population.species.mobile)
      population.fields.update_external(next_step - next_step % population.species.subcycle);
  }
}

void Cycles::set_parameters() const {
  for (std::size_t k = 0; k < controllers_.size(); ++k)
    DeviceFormulas::update(run_.device, *run_.problem.controls[k].value = controllers_[k].value());
}

void Cycles::watch(const std::vector<double>& row) {
  const i64 over = run_.problem.until->over;
  for (std::size_t k = 0; k < row.size(); ++k) {
    window_[k].push_back(row[k]);
    while (std::ssize(window_[k]) > kLongestWindow * over) window_[k].pop_front();
  }
  if (settled_ > 0) return;  // a resumed run may need the window for another criterion
  const auto is_measuring = [](const Controller& one) { return one.status().is_measuring; };
  if (std::ranges::any_of(controllers_, is_measuring)) window_.assign(columns_.size(), {});
  if (std::ranges::all_of(window_, [&](const auto& values) { return std::ssize(values) >= over; }) &&
      is_steady())
    settled_ = static_cast<i64>(row[0]);
}

std::vector<double> Cycles::recent(const std::string& name, i64 windows) const {
  const std::deque<double>& values = window_[find_column(columns_, name)];
  return {values.end() - std::min(windows * run_.problem.until->over, std::ssize(values)), values.end()};
}

/// A number of particles wanders like a random walk, which one window cannot tell from a drift. A drift grows
/// in proportion to the time, and a random walk grows more slowly. So the mean change of several windows
/// counts too.
bool Cycles::has_settled(const CycleColumn& column) const {
  const SteadyStop& until = *run_.problem.until;
  for (i64 windows = 1; windows <= kLongestWindow; windows *= 2) {
    const std::vector<double> values = recent(column.name, windows);
    if (std::ssize(values) < windows * until.over) break;
    const Drift drift(values);
    if (drift.change <=
        std::max(static_cast<double>(windows) * until.tolerance * mean_of(recent(column.scale)), drift.noise))
      return true;
  }
  return false;
}

bool Cycles::is_steady() const {
  for (const CycleColumn& column : columns_) {
    if (!column.scale.empty() && !has_settled(column)) return false;
  }
  for (std::size_t k = 0; k < controllers_.size(); ++k) {
    if (!is_on_target(k)) return false;
  }
  return true;
}

/// A control that cannot reach its target must not keep the run from its end.
bool Cycles::is_on_target(std::size_t index) const {
  const Control& own = run_.problem.controls[index];
  const StudyStatus::OfControl status = controllers_[index].status();
  const std::vector<double> held = recent(own.hold);
  return status.has_given_up || status.is_at_limit ||
         std::abs(mean_of(held) - own.target) <=
             std::max(run_.problem.until->tolerance * std::abs(own.target), Drift(held).noise / 4);
}

StudyStatus Cycles::status() const {
  StudyStatus status{settled_};
  for (const Controller& one : controllers_) status.controls.push_back(one.status());
  return status;
}

void Cycles::serialize(Archive& archive, i64 /*step*/) {
  if (!is_active(run_.problem)) return;
  for (const Population& population : populations_)
    serialize_sum(archive, "output.cycles/flows/" + population.species.name, run_, population.energy_flows,
                  false);
  // A column that the checkpoint lacks has no value in the first row.
  const bool is_known = archive.restores() || !before_.empty();
  if (archive.restores()) before_.assign(columns_.size(), std::nan(""));
  for (std::size_t k = 0; is_known && k < columns_.size(); ++k)
    archive.serialize("output.cycles/totals/" + columns_[k].name, before_[k], false);
  if (is_known && std::isnan(before_[0])) before_.clear();
  for (Controller& one : controllers_) one.serialize(archive);
  set_parameters();
  if (!run_.problem.until) return;
  archive.serialize("time.until/settled", settled_, false);
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    std::vector<u64> words(window_[k].size());
    std::ranges::transform(window_[k], words.begin(), [](double value) { return std::bit_cast<u64>(value); });
    archive.serialize_list("output.cycles/window/" + columns_[k].name, words);
    window_[k].resize(words.size());
    std::ranges::transform(words, window_[k].begin(), [](u64 word) { return std::bit_cast<double>(word); });
  }
}

}  // namespace tonks
