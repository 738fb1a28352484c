#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "core/base/archive.hpp"
#include "core/problem/history.hpp"
#include "core/problem/worst_values.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/collisions/monte_carlo_collisions.hpp"
#include "kernels/collisions/pairs/pair_collisions.hpp"
#include "kernels/diagnostics/stability.hpp"
#include "kernels/sources/sources.hpp"

namespace tonks {

/// The stage that detects numerical problems during a run. It warns once for each cause. It throws a
/// SharedFailure if the results are invalid.
///
/// The steps at which it checks depend only on the physics, and never on the output or on the checkpoints. A
/// failure that is already certain may be reported earlier.
class RunMonitor {
 public:
  /// The largest number of steps between two checks.
  static constexpr i64 kCheckEvery = kUnstableSteps;

  /// The monitor looks at the particles that collisions and surfaces have created only at the multiples of
  /// this step. So a GPU need not report them more often.
  static constexpr i64 kCountEvery = 25;

  RunMonitor(const RunContext& run, const std::vector<Population>& populations,
             const ParticleBoundaries& boundaries, const MonteCarloCollisions& collisions,
             const GasDensities& gases, const PairCollisions& pairs, const Sources& sources,
             std::function<void(const std::string&)> warn);

  /// Measures the state of step 0, which `validate` has judged.
  void start();
  /// Whether a tenth of a species is new since the last count. `is_due` then needs the synchronized numbers
  /// of particles.
  [[nodiscard]] bool is_renewed(i64 step) const;
  /// Whether `check` is due for the state before `step`. Call it after each step. It may wait for the device.
  bool is_due(i64 step);
  /// Checks the state before `step`. Waits for the device.
  void check(i64 step);
  /// Throws early if the next `check` is certain to throw. It changes nothing, so any step may call it. Waits
  /// for the device.
  void require_valid(i64 step);
  /// Whether the particles have doubled since this was last true. An unstable avalanche would fill the memory
  /// before the next check, so `require_valid` is then due.
  bool has_doubled();

  /// Whether the monitor needs the row of a step, even if the history does not.
  [[nodiscard]] bool needs_row(i64 step) const;
  /// Call this for every row that was measured, after the row was written.
  void check_row(const HistoryRow& row);

  /// Call this when something outside the run has changed the energy.
  void forget_energy() { first_energy_ = -1; }

  [[nodiscard]] const WorstValues& worst() const { return worst_; }

  // The members of the concept Stage.
  static constexpr const char* kName = "the run monitor";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run) { return StabilityDiagnostic::bytes(run); }
  /// The persistent kernel stops for each check.
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  /// A restore repeats the warnings that were given before the checkpoint.
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  /// What the monitor remembers of a species, in macro-particles.
  struct OfSpecies {
    i64 alive;     ///< when the density was last checked
    i64 created;   ///< at the same time
    i64 injected;  ///< at the same time
    i64 sampled;   ///< `alive` at the last sample
    i64 events;    ///< the collisions until the last regular check
    i64 pushed;    ///< the pushes until the same check
  };

  void require_valid(i64 step, int index, const SpeedExtremes& fastest) const;
  void check_speed(i64 step, int index, const SpeedExtremes& fastest);
  std::vector<StabilityCounts> count(StabilityDiagnostic::Part part);
  [[noreturn]] void fail_as_unstable(i64 step, int index);
  void check_density(i64 step, int index, const StabilityCounts& counts);
  LocalPlasma sample(int index);
  void check_cells(i64 step, int index, const LocalPlasma& plasma, bool may_grow);
  void check_collisions(i64 step, int index, const std::vector<CollisionCounts>& counts, i64 pushed);
  void check_chemistry(i64 step);
  void check_backlog(i64 step, int index);
  void check_tables(i64 step, int set, const CollisionCounts& counts);
  [[nodiscard]] bool is_many(int index, u64 count) const;
  [[nodiscard]] bool has_warned(const std::string& key, int cause) const;
  void warn_once(const std::string& key, int cause, i64 step, const std::string& finding);

  RunContext run_;
  const std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  const MonteCarloCollisions& collisions_;
  const GasDensities& gases_;
  const PairCollisions& pairs_;
  const Sources& sources_;
  std::function<void(const std::string&)> warn_;
  StabilityDiagnostic stability_;
  bool undriven_;
  std::vector<OfSpecies> species_;
  int unstable_species_ = -1;  ///< a species that was unstable in a past step, which the next check reports
  std::map<std::string, std::string> warnings_;  ///< by key and cause
  i64 doubled_from_ = 0;
  WorstValues worst_;
  double first_energy_ = -1;
};

}  // namespace tonks
