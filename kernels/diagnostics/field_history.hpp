#pragma once

#include "kernels/fields/field_solver.hpp"

namespace tonks {

/// The stage that measures the field for the history: its energy, the Fourier modes of φ, and the probes.
class FieldHistory {
 public:
  FieldHistory(const RunContext& run, const FieldSolver& solver);

  using Complex = Vec<double, 2>;

  /// Records `count` rows from `row` on, after the persistent kernel. They belong to the frames 0, `every`,
  /// 2·`every`, … of `frames`.
  void record_frames(i64 row, int count, const PotentialView& frames, int every);

  // The members of the concept Stage. This stage has no state, and every rank has the whole field.
  static constexpr const char* kName = "the history";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  void serialize(Archive& /*archive*/, i64 /*step*/) {}
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  RunContext run_;
  const FieldSolver& solver_;
  PotentialView potential_;
  Buffer<Complex> phases_;  ///< exp(−i·k·x) on the nodes of each axis, for each mode
  Buffer<Point> probe_points_;
  Summation<double> sum_squares_;
  Summation<Complex> sum_modes_;
  i64 last_row_ = -1;  ///< the last row that was recorded, and FieldSolver::solves at that time
  i64 last_solves_ = -1;
  RowBuffer<double> field_squares_;
  RowBuffer<Complex> modes_;
  RowBuffer<HistoryRow::AtProbe> probes_;
};

}  // namespace tonks
