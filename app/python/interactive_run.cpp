#include "app/python/interactive_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace tonks {

InteractiveRun::InteractiveRun(const RunOptions& options) {
  run_.emplace(options, static_cast<RunListener&>(*this));
}

DeckRun& InteractiveRun::run() {
  run_->device().make_current();
  return *run_;
}

int InteractiveRun::species_index(const std::string& name) const {
  std::vector<std::string> names;
  for (const Species& species : problem().species) {
    if (species.name == name) return static_cast<int>(names.size());
    names.push_back(species.name);
  }
  throw std::invalid_argument(fmt::format("there is no species '{}' with particles. The species are: {}.",
                                          name, fmt::join(names, ", ")));
}

void InteractiveRun::take_batch(i64 end) {
  present_row_.reset();
  run().take_batch(end);
}

void InteractiveRun::close() {
  if (run().is_over()) return;
  const Simulation& simulation = run_->simulation();
  if (simulation.step() == simulation.problem().steps) run_->take_batch();
  run_->finish(simulation.finished() ? std::nullopt : std::optional("the program"));
}

void InteractiveRun::add_particles(const std::string& species, std::span<const double> rows,
                                   std::span<const double> weights) {
  std::vector<PhasePoint> phases(rows.size() / 6);
  for (std::size_t k = 0; k < 6 * phases.size(); ++k)
    phases[k / 6][k % 6] = rows[k - k % 3 + problem().grid.file_component(static_cast<int>(k % 3))];
  run().add_particles(species_index(species), phases, weights);
  present_row_.reset();
}

std::vector<std::string> InteractiveRun::column_names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &HistoryColumn::name);
  return names;
}

std::vector<double> InteractiveRun::column(std::size_t index) {
  std::vector<double> values = history_.at(index);
  if (run().is_over() || run_->simulation().finished()) return values;
  if (!present_row_) present_row_ = run_->solved().present_row();
  values.push_back(columns_[index].value(*present_row_));
  return values;
}

std::vector<std::string> InteractiveRun::take_warnings() { return std::exchange(warnings_, {}); }

void InteractiveRun::on_start(const RunContext& run, const std::string& /*device*/,
                              std::optional<i64> /*resumed*/) {
  columns_ = history_columns(run.problem);
  history_.resize(columns_.size());
}

void InteractiveRun::on_history(const HistoryRow& row) {
  for (std::size_t k = 0; k < columns_.size(); ++k) history_[k].push_back(columns_[k].value(row));
}

}  // namespace tonks
