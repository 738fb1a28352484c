#pragma once

#include "app/run/deck_run.hpp"

namespace tonks {

/// A DeckRun for an interpreter. It keeps the history and the warnings in memory, and it finds species by
/// name.
class InteractiveRun final : private RunListener {
 public:
  explicit InteractiveRun(const RunOptions& options);

  /// Makes the device current.
  DeckRun& run();
  [[nodiscard]] const Problem& problem() const { return run_->deck().problem; }
  /// Throws an invalid_argument for an unknown name.
  [[nodiscard]] int species_index(const std::string& name) const;

  /// See DeckRun::take_batch.
  void take_batch(i64 end);
  /// Finishes the run if it is at its last step, and else stops it with a checkpoint.
  void close();
  /// Each row has a position and a velocity, in the layout of a ParticleRecord.
  void add_particles(const std::string& species, std::span<const double> rows,
                     std::span<const double> weights);

  [[nodiscard]] std::vector<std::string> column_names() const;
  /// The rows that were due, and then a row for the present step.
  std::vector<double> column(std::size_t index);
  /// The warnings since the last call.
  std::vector<std::string> take_warnings();

 private:
  void on_start(const RunContext& run, const std::string& device, std::optional<i64> resumed) override;
  void on_warning(const std::string& warning) override { warnings_.push_back(warning); }
  void on_history(const HistoryRow& row) override;

  std::vector<std::string> warnings_;
  std::vector<HistoryColumn> columns_;
  std::vector<std::vector<double>> history_;  ///< for each column
  std::optional<HistoryRow> present_row_;
  std::optional<DeckRun> run_;
};

}  // namespace tonks
