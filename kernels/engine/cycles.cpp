#include "kernels/engine/cycles.hpp"

#include <fmt/format.h>

#include <utility>

namespace tonks {
namespace {

i64 flow_words(const Problem& problem) {
  return 2 * std::ssize(problem.species) * energy_flow_count(problem);
}

i64 integral_count(const Problem& problem) {
  return Cycles::is_active(problem) ? std::ranges::count_if(problem.surfaces, &Surface::is_conductor) : 0;
}

}  // namespace

Cycles::Cycles(const RunContext& run, std::vector<Population>& populations, const FieldSolver& solver,
               std::function<void(const std::string&)> warn)
    : run_(run),
      populations_(populations),
      solver_(solver),
      warn_(std::move(warn)),
      flows_(run.device, flow_words(run.problem)),
      integrals_(run.device, integral_count(run.problem)) {
  if (!is_active(run.problem)) return;
  columns_ = cycle_columns(run.problem);
  controllers_ = {run.problem.controls.begin(), run.problem.controls.end()};
  if (run.problem.until) watch_.emplace(run.problem);
}

i64 Cycles::bytes(const RunContext& run) {
  return RowBuffer<u64>::bytes(flow_words(run.problem)) +
         RowBuffer<ElectrodeIntegrals>::bytes(integral_count(run.problem));
}

void Cycles::record_period() {
  for (i64 i = 0; i < std::ssize(populations_); ++i) {
    Buffer<u64>& flows = populations_[i].energy_flows;
    flows_.store(recorded_, flows, i * flows.size());
    flows.clear();
  }
  integrals_.store(recorded_++, solver_.electrodes().integrals());
}

void Cycles::read_history(std::span<HistoryRow> /*rows*/) {
  if (recorded_ == 0) return;
  std::vector<u64> words = flows_.download(recorded_);
  run_.ranks.sum(words);
  const std::vector<ElectrodeIntegrals> integrals = integrals_.download(recorded_);
  const u64* word = words.data();
  for (auto first = integrals.begin(); recorded_ > 0; --recorded_, first += integral_count(run_.problem)) {
    PeriodEnd& end = ends_.emplace_back(PeriodEnd{{first, first + integral_count(run_.problem)}});
    for (const Population& population : populations_) {
      std::vector<double>& flows = end.flows.emplace_back();
      for (int k = 0; k < energy_flow_count(run_.problem); ++k, word += 2)
        flows.push_back(population.species.weight * population.energy_quantum() * EnergyMeter::value(word));
    }
  }
}

std::vector<double> Cycles::totals_of(const CycleTotals& at) const {
  std::vector<double> totals(columns_.size());
  std::ranges::transform(columns_, totals.begin(),
                         [&](const CycleColumn& column) { return column.total(at); });
  return totals;
}

std::vector<double> Cycles::end_period(const HistoryRow& history, i64 next_step) {
  CycleTotals at{history, std::move(ends_.front().electrodes), std::move(ends_.front().flows)};
  ends_.pop_front();
  std::vector<double> row =
      before_.empty() ? std::vector<double>() : cycle_row(run_.problem, columns_, before_, totals_of(at));
  for (std::vector<double>& flows : at.flows) std::ranges::fill(flows, 0);
  before_ = totals_of(at);
  if (row.empty() || history.step == run_.problem.steps) return row;
  control(row, next_step);
  if (watch_) watch_->add(row, controllers_);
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

StudyStatus Cycles::status() const {
  StudyStatus status{settled()};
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
  if (watch_) watch_->serialize(archive);
}

}  // namespace tonks
