#pragma once

#include <span>

#include "core/grid/level_set.hpp"
#include "core/problem/history.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/parallel/reduction.hpp"

namespace tonks {

/// One event adds this number to the nodes of its cell. A particle with its own weight adds this weight.
inline constexpr u64 kEventUnit = u64{1} << 20;

/// The real events that one count on the grid stands for.
inline double events_per_count(const Species& species) {
  return species.weighted ? species.weight_unit() : species.weight / kEventUnit;
}

/// Adds `amount` to an array on the distinct nodes, with the linear shape.
TONKS_HOST_DEVICE void count_on_grid(const Grid& grid, const Point& point, u64 amount, u64* counts) {
  const Corners corners(grid, point);
  scatter_to_corners(
      corners, amount, [&](int k) { return corners.weight(k); },
      [&](const Index3& node, u64 part) { atomic_add(counts[grid.nodes().index(node)], part); });
}

/// The stage that holds the events of the last pass of each RateChannel. Its array has one block for each
/// channel, and a block has one word for each distinct node.
class EventGrid {
 public:
  explicit EventGrid(const RunContext& run);

  [[nodiscard]] const Buffer<u64>& counts() const { return counts_; }
  /// The block of a channel, or null if no output needs it; see RateChannel.
  [[nodiscard]] u64* block(const std::string& owner, int process = -1) const;

  /// Call this after the output of a step. It clears the channels that count in this step.
  void begin_step(i64 step);
  /// Sums the new counts over all ranks.
  void sum();

  // The members of the concept Stage.
  static constexpr const char* kName = "rates on the grid";
  static bool is_active(const Problem& problem) { return !problem.output.rate_channels.empty(); }
  static i64 bytes(const RunContext& run) {
    return 8 * std::ssize(run.problem.output.rate_channels) * run.problem.grid.nodes().count();
  }
  /// The stages that count the events decide.
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  RunContext run_;
  const std::vector<RateChannel>& channels_;
  i64 nodes_;
  Buffer<u64> counts_;
  std::vector<bool> summed_;
};

}  // namespace tonks
