#include "app/python/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

namespace tonks {

Session::Session(const RunOptions& options) { run_.emplace(options, static_cast<RunListener&>(*this)); }

DeckRun& Session::run() {
  run_->device().make_current();
  return *run_;
}

int Session::species_index(const std::string& name) const {
  std::vector<std::string> names;
  for (const Species& species : problem().species) {
    if (species.name == name) return static_cast<int>(names.size());
    names.push_back(species.name);
  }
  throw std::invalid_argument(fmt::format("there is no species '{}' with particles. The species are: {}.",
                                          name, fmt::join(names, ", ")));
}

void Session::take_batch(i64 end) {
  present_row_.reset();
  run().take_batch(end);
}

void Session::close() {
  if (run().is_over()) return;
  const Simulation& simulation = run_->simulation();
  if (simulation.step() == simulation.problem().steps) run_->take_batch();
  run_->finish(simulation.finished() ? std::nullopt : std::optional("the program"));
}

void Session::add_particles(const std::string& species, std::span<const double> rows,
                            std::span<const double> weights) {
  std::vector<PhasePoint> phases(rows.size() / 6);
  for (std::size_t k = 0; k < 6 * phases.size(); ++k)
    phases[k / 6][k % 6] = rows[k - k % 3 + problem().grid.file_component(static_cast<int>(k % 3))];
  run().add_particles(species_index(species), phases, weights);
  present_row_.reset();
}

std::vector<std::string> Session::column_names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &HistoryColumn::name);
  return names;
}

std::vector<double> Session::column(std::size_t index) {
  std::vector<double> values = history_.at(index);
  if (run().is_over() || run_->simulation().finished()) return values;
  if (!present_row_) present_row_ = run_->solved().present_row();
  values.push_back(columns_[index].value(*present_row_));
  return values;
}

std::vector<std::string> Session::take_warnings() { return std::exchange(warnings_, {}); }

void Session::on_start(const RunContext& run, const std::string& /*device*/, std::optional<i64> /*resumed*/) {
  columns_ = history_columns(run.problem);
  history_.resize(columns_.size());
}

void Session::on_history(const HistoryRow& row) {
  // The first two columns are the step and the time.
  for (std::size_t k = 0; k < columns_.size(); ++k)
    history_[k].push_back(row.measured || k < 2 ? columns_[k].value(row) : std::nan(""));
}

}  // namespace tonks
