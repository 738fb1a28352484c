#pragma once

#include "kernels/boundaries/boundary_push.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// √(T/m) in the units of Scales.
double thermal_speed_of(const Problem& problem, int species, double temperature);

/// Creates the secondary particles of one Emission.
///
/// A species is at the time of its last push. So the secondaries of a sub-cycled species wait until its
/// sub-cycle ends, and then move for the time that has passed since their impact.
class Secondaries {
 public:
  /// The largest number of secondaries for which a step reserves slots without counting them.
  static constexpr i64 kMostUncounted = 1 << 18;

  Secondaries(const RunContext& run, int emission);

  [[nodiscard]] const Emission& emission() const { return emission_; }
  /// Whether `emit_uncounted` can serve this many impacts.
  [[nodiscard]] bool has_bound(i64 impacts) const;
  /// Like `emit`, but without the host's knowledge of the impacts. `count` is in device memory, and `most` is
  /// its upper bound.
  void emit_uncounted(const Buffer<Impact>& impacts, const u64* count, i64 most, const BoundaryPush& push,
                      Population& target);

  /// Call this in every step. `impacts` has the `count` impacts of this step, of all emissions of the
  /// absorbed species. `secondaries` is the number of particles that they create for this emission.
  void emit(const Buffer<Impact>& impacts, i64 count, i64 secondaries, i64 step, const BoundaryPush& push,
            Population& target);

  void serialize(Archive& archive);

 private:
  [[nodiscard]] bool waits() const;
  void create(const Impact* impacts, const u64* counted, i64 count, i64 secondaries, BoundaryPush push,
              Population& target);

  RunContext run_;
  int index_;
  const Emission& emission_;
  double per_impact_;  ///< an upper bound of the secondaries of one impact; infinite if none is known
  std::vector<Impact> waiting_;  ///< `left` is the fraction of the push of the secondaries
  Buffer<Impact> staged_;
};

}  // namespace tonks
