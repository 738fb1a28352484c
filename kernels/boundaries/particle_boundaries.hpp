#pragma once

#include <optional>
#include <span>

#include "core/problem/history.hpp"
#include "kernels/backend/formulas.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/boundaries/secondaries.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The numbers of macro-particles of one species, on all ranks.
struct ParticleCounts {
  i64 alive;
  i64 pushed;  ///< the sum, over all particles since t = 0, of their pushes
};

/// The stage in which walls and objects absorb, reflect and re-emit particles, and emit secondaries.
class ParticleBoundaries {
 public:
  ParticleBoundaries(const RunContext& run, std::vector<Population>& populations, RealView potential);

  /// Call this before the pushes of a step.
  void begin_step(i64 step);
  /// Call this after the push of a species. It moves the boundary candidates to x(n + 1), and deposits the
  /// candidates that are not absorbed.
  void push_candidates(int species, i64 step);
  /// Call this in every step, after `push_candidates` if the species was pushed. It creates the secondaries
  /// of this species' impacts.
  void emit_secondaries(int species, i64 step);

  /// The BoundaryPush for new particles of a species. These particles create no secondaries in their first
  /// push.
  [[nodiscard]] BoundaryPush boundary_push(int species, i64 step) const;

  /// The logged impacts of all ranks since the last call, in the order of time. Only the first rank gets
  /// them.
  std::vector<ImpactRecord> take_impacts(int species);
  /// Waits for the device, if there are surfaces.
  [[nodiscard]] ParticleCounts counts(int species) const;
  /// One tally for each surface, in device memory.
  [[nodiscard]] SurfaceTally* tallies(int species) const { return species_[species].tallies.data(); }
  [[nodiscard]] NetAbsorption net_absorption(int species) const {
    return {tallies(species), weight_tallies(species),
            std::ldexp(1, -run_.problem.species[species].weight_bits)};
  }
  /// The surface charge on dielectrics, on the distinct nodes. It is signed, and in the fixed-point units of
  /// the species. Null without dielectrics.
  [[nodiscard]] u64* surface_charge(int species) const { return species_[species].surface_charge.data(); }
  /// This rank's counts for a histogram of impacts, since the last file of the histogram.
  [[nodiscard]] const Buffer<u64>& impact_counts(int species, int histogram) const {
    return species_[species].impact_counts[histogram];
  }

  /// The next file of each histogram of impacts counts from now on.
  void clear_impact_counts() {
    for (OfSpecies& own : species_) {
      for (Buffer<u64>& counts : own.impact_counts) counts.clear();
    }
  }

  /// Records rows of the history from the host. The list has one tally for each row, species and surface.
  void record_rows(i64 row, const std::vector<SurfaceTally>& tallies) { history_.upload(row, tallies); }

  // The members of the concept Stage.
  static constexpr const char* kName = "walls and objects";
  static bool is_active(const Problem& problem) { return !problem.surfaces.empty(); }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& reduction, i64 step);
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  struct OfSpecies {
    Buffer<SurfaceModel> models;  ///< for each surface
    Buffer<SurfaceTally> tallies;
    Buffer<u64> weights;  ///< the words of a WeightTally for each surface; empty if the weights are equal
    RowBuffer<u64> weight_history;
    Buffer<u64> surface_charge;
    std::vector<Buffer<u64>>
        impact_counts;  ///< for each histogram; empty unless it counts this species' impacts
    Buffer<Bins> histograms;
    Buffer<Impact> impacts;
    Buffer<u64> births;   ///< see BoundaryPush; empty if the species creates no secondaries
    int most_yields = 0;  ///< the most entries of `impacts` that one absorption makes
    bool pending = false;
    /// If this is not negative, the host does not wait for the impacts of the last push, and uses this upper
    /// bound of their number.
    i64 most_impacts = -1;
  };

  [[nodiscard]] WeightTally* weight_tallies(int species) const {
    return reinterpret_cast<WeightTally*>(species_[species].weights.data());
  }
  void read_weight_history(int species, std::span<HistoryRow> rows) const;
  [[nodiscard]] bool can_use_bound(int species) const;
  OfSpecies make_species(int species);
  SurfaceModel model_of(int species, int surface);
  void serialize_tallies(Archive& archive, int species);

  RunContext run_;
  std::vector<Population>& populations_;
  RealView potential_;
  DeviceFormulas formulas_;
  std::vector<Buffer<YieldModel>> yields_;  ///< for SurfaceModel::yields
  std::vector<OfSpecies> species_;
  std::vector<Secondaries> secondaries_;  ///< for each emission
  RowBuffer<SurfaceTally> history_;
};

}  // namespace tonks
