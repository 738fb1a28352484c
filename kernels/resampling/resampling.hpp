#pragma once

#include <optional>
#include <span>

#include "core/problem/history.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/backend/summation.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/resampling/merging.hpp"

namespace tonks {

/// The stage for the species whose particles have their own weights. It keeps radial weights near their
/// profile, keeps the counts within their limits, and sums the weights. Merger and `split_particles` have the
/// methods.
class Resampling {
 public:
  Resampling(const RunContext& run, std::vector<Population>& populations,
             const ParticleBoundaries& boundaries);

  [[nodiscard]] bool is_due(i64 step) const { return !species_.empty() && step % kResampleEvery == 0; }
  /// Call this between two steps, while the slot counters are synchronized and the charge is the sum over all
  /// ranks. Throws if the weights have outgrown their integers.
  void resample(i64 step);

  // The members of the concept Stage.
  static constexpr const char* kName = "particles with their own weights";
  static bool is_active(const Problem& problem) { return problem.has_weights(); }
  static i64 bytes(const RunContext& run);
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  struct OfSpecies {
    int index;
    RowBuffer<WeightSum> history;  ///< the weight of this rank's particles, and Population::created_weight
    Summation<WeightSum> sum{};
    i64 summed_slots = -1;  ///< the capacity for which `sum` was made
    double scale = 1;       ///< the factor by which the limits of the count have changed the radial profile
    i64 previous = 0;       ///< the count at the last look
    std::array<i64, 2> changes{};  ///< the particles that merging has removed, and that splitting has added
    std::vector<std::array<i64, 2>> recorded_changes{};  ///< for each row of the history
  };

  /// One species at one look.
  struct Look {
    Population& population;
    OfSpecies& own;
    i64 alive;
    i64 tolerance;  ///< of the count to which a limit leads
    u64 key;

    void count_merged(i64 count) {
      alive -= count;
      own.changes[0] += count;
    }
    void count_split(i64 count) {
      alive += count;
      own.changes[1] += count;
    }
    PassRandoms next_randoms() { return {key = mix(key + 1)}; }
  };

  /// Returns whether a limit of the count has acted.
  bool resample(OfSpecies& own, i64 step);
  void follow_profile(Look& look);
  void merge_down(Look& look, i64 goal);
  void split_up(Look& look, i64 goal);
  /// The sum over all ranks of the stored weights, each divided by `profile`.
  [[nodiscard]] double total_weight(const Population& population, const WeightProfile& profile) const;
  void update_mean_weight(int species);

  RunContext run_;
  std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  std::vector<OfSpecies> species_;
  std::optional<Selection> selection_;
  Merger merger_;
  Buffer<WeightSum> total_;
};

}  // namespace tonks
