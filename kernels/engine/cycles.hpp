#pragma once

#include <deque>
#include <set>

#include "core/problem/steady_watch.hpp"
#include "kernels/fields/field_solver.hpp"

namespace tonks {

/// The stage that forms a row of cycles.csv at the end of each period, and then acts on this row: it runs the
/// controls, and it looks for the steady state. A period ends with an ordinary step.
class Cycles {
 public:
  Cycles(const RunContext& run, std::vector<Population>& populations, const FieldSolver& solver,
         std::function<void(const std::string&)> warn);

  /// Call this in the step with which a period ends, between the field solve and the push. Does not wait.
  void record_period();
  /// Whether `end_period` may change the run, so that it must come before the next step.
  [[nodiscard]] bool acts() const { return watch_ || !controllers_.empty(); }
  /// Call this after `read_history`, with the row of each such step. The controls act from `next_step` on.
  /// Returns the row of the period, or nothing if the run has not seen the start of this period.
  std::vector<double> end_period(const HistoryRow& history, i64 next_step);

  /// The period after which the state was steady, or 0.
  [[nodiscard]] i64 settled() const { return watch_ ? watch_->settled() : 0; }
  [[nodiscard]] StudyStatus status() const;
  [[nodiscard]] const std::vector<Controller>& controllers() const { return controllers_; }

  // The members of the concept Stage.
  static constexpr const char* kName = "cycles.csv";
  static bool is_active(const Problem& problem) { return problem.output.cycle > 0; }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  /// A restore sets the parameters, so it must come before that of the other stages.
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> rows);

 private:
  /// See CycleTotals.
  struct PeriodEnd {
    std::vector<ElectrodeIntegrals> electrodes;
    std::vector<std::vector<double>> flows{};
  };

  [[nodiscard]] std::vector<double> totals_of(const CycleTotals& at) const;
  void control(const std::vector<double>& row, i64 next_step);
  void set_parameters() const;

  RunContext run_;
  std::vector<Population>& populations_;
  const FieldSolver& solver_;
  std::function<void(const std::string&)> warn_;
  std::vector<CycleColumn> columns_;
  RowBuffer<u64> flows_;
  RowBuffer<ElectrodeIntegrals> integrals_;
  i64 recorded_ = 0;  ///< the rows of these two buffers
  std::deque<PeriodEnd> ends_;
  std::vector<double> before_;  ///< the totals at the start of the period; empty if they are unknown
  std::vector<Controller> controllers_;
  std::set<std::size_t> warned_;  ///< the controls that have reached the end of their range
  std::optional<SteadyWatch> watch_;
};

}  // namespace tonks
