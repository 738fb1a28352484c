#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/problem/history.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/collisions/device_cross_sections.hpp"
#include "kernels/collisions/extended_mcc.hpp"
#include "kernels/collisions/product_room.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The stage of Monte Carlo collisions (MCC) with background gases. Collisions scatter, create and remove
/// particles. mcc_kernel.hpp describes the method.
class MonteCarloCollisions {
 public:
  MonteCarloCollisions(const RunContext& run, std::vector<Population>& populations, const GasDensities& gases,
                       const EventGrid& events);

  /// Call this before the pushes of a step. It adapts ν_max to the gases that have changed.
  void begin_step();
  /// Call this after the push of a species. It collides the species if its sub-cycle ends in this step. It
  /// adds the charge of new particles to ρ(n + 1), and subtracts the charge of removed particles.
  void collide(int species, i64 step);

  /// The ionisations in the last push of each species; see EventGrid.
  [[nodiscard]] const Buffer<u64>& ionizations() const { return events_.counts(); }

  struct OfSpecies {
    int species;
    Buffer<GasView> gases;
    MccKernel mcc;
    ProductBounds bounds;
    std::vector<GasView> views{};  ///< the contents of `gases`
    u64* ionizations = nullptr;
    std::optional<ExtendedMcc> extended{};
  };
  /// The species that collide.
  [[nodiscard]] const std::vector<OfSpecies>& species() const { return species_; }

  /// The counters of each set of collisions, on all ranks. Waits for the device.
  [[nodiscard]] std::vector<CollisionCounts> counts() const;

  /// Records rows of the history from the host, and replaces the counters by `totals`. For one rank.
  void record_rows(i64 row, const std::vector<CollisionCounts>& counts,
                   const std::vector<CollisionCounts>& totals) {
    history_.upload(row, counts);
    if (!totals.empty())
      run_.device.upload(counts_.data(), totals.data(), totals.size() * sizeof(CollisionCounts));
  }

  // The members of the concept Stage.
  static constexpr const char* kName = "collisions";
  static bool is_active(const Problem& problem) { return !problem.collisions.empty(); }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  /// The counts of events do not affect the run. So the ranks sum them only for a row of the history, a file
  /// or a checkpoint.
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row) {
    history_.store(row, counts_);
    weight_history_.store(row, event_weights_);
    process_tallies_.record(row);
  }
  void read_history(std::span<HistoryRow> rows);

 private:
  struct Tables {
    DeviceCrossSections cross_sections;
    Buffer<ProcessView> processes;
  };

  void add_species(int species);
  void set_peaks(OfSpecies& own) const;
  GasView gas_view(int index, const std::vector<int>& products);

  /// An upper bound of the new particles in each product buffer. It may wait for the device, to count them.
  std::vector<i64> most_products(const OfSpecies& own, i64 step);

  RunContext run_;
  std::vector<Population>& populations_;
  const GasDensities& gases_;
  const EventGrid& events_;
  i64 gas_updates_ = 0;  ///< GasDensities::updates, when ν_max was last set
  DeviceFormulas formulas_;
  Buffer<CollisionCounts> counts_;  ///< this rank's part, for each Collisions
  RowBuffer<CollisionCounts> history_;
  Buffer<u64>
      event_weights_;  ///< this rank's part of MccKernel::event_weights; empty if all weights are equal
  RowBuffer<u64> weight_history_;
  Buffer<u64> counted_;  ///< the result of MccKernel::count_products
  ProcessTallies process_tallies_;
  std::vector<Tables> tables_;
  std::vector<OfSpecies> species_;
};

}  // namespace tonks
