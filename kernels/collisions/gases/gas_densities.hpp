#pragma once

#include <optional>
#include <span>

#include "core/problem/history.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/collisions/gases/gas_diffusion.hpp"
#include "kernels/collisions/gases/gas_reactions.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The stage of the gases whose density changes. Every Problem::gas_interval steps, it gives the evolving
/// gases the atoms that collisions have made and consumed, lets them react and diffuse, and finds the peak
/// densities for the next interval. Every rank computes the same densities.
class GasDensities {
 public:
  GasDensities(const RunContext& run, std::vector<Population>& populations, const EventGrid& events);

  /// On the distinct nodes, in device memory. Null unless the gas evolves.
  [[nodiscard]] const double* density(int gas) const;
  /// This rank's net count of the atoms that a species has made since the last update, on the distinct nodes
  /// and in the units of EventGrid. Null unless the substance is a gas that evolves.
  [[nodiscard]] u64* tally(const Substance& substance, int species) const;
  /// The largest density until the next update.
  [[nodiscard]] double peak_density(int gas) const { return gases_[gas].peak; }
  /// Whether events consume much more of a gas in one update than some node holds.
  [[nodiscard]] bool is_overdrawn(int gas) const { return 2 * gases_[gas].deficit > gases_[gas].peak; }
  /// Changes whenever the peak densities may have changed.
  [[nodiscard]] i64 updates() const { return updates_; }

  [[nodiscard]] bool is_due(i64 step) const {
    return updates_ > 0 && (step + 1) % run_.problem.gas_interval == 0;
  }
  /// Call this after all collisions of a step. Waits for the device.
  void update(i64 step);

  // The members of the concept Stage.
  static constexpr const char* kName = "a gas that changes";
  static bool is_active(const Problem& problem) {
    return std::ranges::any_of(problem.gases, &Gas::changes_density);
  }
  static i64 bytes(const RunContext& run);
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  struct OfGas {
    std::optional<GasDiffusion> diffusion{};
    std::vector<Buffer<u64>> tallies{};  ///< for each of GasEvolution::counted_by
    double peak = 0;
    double deficit = 0;  ///< the magnitude of the most negative density
    double number = 0;
  };
  struct Row {
    std::vector<double> numbers;
    std::vector<double> events;
  };

  void set_source(int gas);
  [[nodiscard]] int parts_of_update() const;
  /// For the interval that begins at `step`.
  void measure(i64 step);

  RunContext run_;
  DeviceFormulas formulas_;
  std::vector<OfGas> gases_;
  std::vector<GasOnNodes> on_nodes_;
  std::vector<GasReaction> reactions_;
  Summation<double> sum_;
  Buffer<double> total_;
  Buffer<u64> words_;  ///< the bits of a peak and of a deficit
  std::vector<Row> rows_;
  i64 updates_ = 0;
};

}  // namespace tonks
