#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/problem/history.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/collisions/mcc_kernel.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// For the births that pass the room that MccKernel::most_candidates has made.
[[noreturn]] void refuse_excess_births(i64 step);

/// What the gases do with particles: they scatter them, and make and take some.
class MonteCarloCollisions {
 public:
  MonteCarloCollisions(const RunContext& run, std::vector<Population>& populations);

  /// After the moves of a step, for the species that have moved. The newborn add their charge, and those that
  /// are gone take theirs back. Where there can be either, this waits once for the device, to count them.
  void collide(i64 step);

  /// Those of a Collisions in its species' last move; see GasView.
  [[nodiscard]] const Buffer<u64>& ionizations(int collisions) const {
    return tables_[collisions].ionizations;
  }

  /// Makes them those of all ranks.
  void sum_ionizations();
  void forget_ionizations(int collisions) const;

  struct OfSpecies {
    int species;
    Buffer<GasView> gases;
    MccKernel mcc;
    std::vector<int> products;     ///< the species of each nursery
    std::vector<int> most_births;  ///< into each, from one collision
  };
  /// Those that collide.
  [[nodiscard]] const std::vector<OfSpecies>& species() const { return species_; }

  // As a Stage.
  static constexpr const char* kName = "collisions";
  static bool is_active(const Problem& problem) { return !problem.collisions.empty(); }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  /// The counts of events do not act on the run, so the ranks sum them only for a row, a file or a
  /// checkpoint.
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row) { history_.store(row, counts_); }
  void read_history(std::span<HistoryRow> rows);

 private:
  struct Tables {
    Buffer<double> edges;
    Buffer<CrossSectionView::Line> lines;
    Buffer<int> guide;
    Buffer<double> ceilings;
    Buffer<ProcessView> processes;
    Buffer<u64> ionizations;
    bool summed = true;  ///< those, over the ranks
  };

  void add_species(int species);
  GasView gas_view(int index, OfSpecies& own);
  /// Returns the most particles that each species can gain.
  std::vector<i64> make_room(const std::vector<const OfSpecies*>& due) const;
  void launch(const OfSpecies& own, const std::vector<i64>& room, i64 step);

  RunContext run_;
  std::vector<Population>& populations_;
  DeviceFormulas formulas_;
  Buffer<CollisionCounts> counts_;  ///< this rank's part, for each Collisions
  RowBuffer<CollisionCounts> history_;
  Buffer<u64> changes_;  ///< the particles that each species has gained in this step, and has lost
  std::vector<Tables> tables_;
  std::vector<OfSpecies> species_;
};

}  // namespace tonks
