#pragma once

#include "kernels/collisions/device_cross_sections.hpp"
#include "kernels/collisions/gases/gas_densities.hpp"
#include "kernels/collisions/pairs/reaction_kernel.hpp"

namespace tonks {

/// Owns the data of one reaction between two species, and launches its kernels.
class PairReaction {
 public:
  PairReaction(const Reaction& reaction, std::vector<Population>& populations, const GasDensities& gases,
               const EventGrid& events);

  [[nodiscard]] const Reaction& reaction() const { return *reaction_; }

  /// `lists` has an entry for each species. Waits for the device, if the reaction creates particles.
  void react(const std::vector<CellList>& lists, i64 step);

  /// Whether a pair has had an energy above the end of the table. Waits for the device.
  [[nodiscard]] bool has_passed_table() const { return past_table_.download()[0] != 0; }

  void serialize(Archive& archive);
  void record_history(i64 row) { tallies_.record(row); }
  /// The totals of the recorded rows.
  [[nodiscard]] std::vector<HistoryRow::OfProcess> read_history(i64 rows) const;

 private:
  [[nodiscard]] Population& population(int reactant) const {
    return (*populations_)[reaction_->reactants[reactant].index];
  }
  [[nodiscard]] ReactionTrials trials_of(const std::vector<CellList>& lists, i64 step) const;

  const Reaction* reaction_;
  std::vector<Population>* populations_;
  DeviceCrossSections table_;
  std::array<u64*, kMaxReactionProducts> fed_gases_{};
  u64* grid_counts_;
  ProcessTallies tallies_;  ///< for each reactant
  Buffer<u64> trials_;
  Buffer<u64> past_table_;  ///< the same on all ranks
};

}  // namespace tonks
