#pragma once

#include <optional>
#include <span>

#include "core/problem/history.hpp"
#include "kernels/backend/row_buffer.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The stage that owns the particles, and pushes them.
class ParticlePush {
 public:
  /// The particles have no values until they are loaded or restored. `fields` has the solver's E for each
  /// species.
  ParticlePush(const RunContext& run, const std::vector<const void*>& fields, const MaterialView& materials);

  /// Creates x(0) and v(0), and deposits ρ(0).
  void load();
  [[nodiscard]] bool is_due(int species, i64 step) const {
    const Species& own = run_.problem.species[species];
    return own.mobile && own.ends_subcycle(step);
  }
  /// Whether a push rewrites the tables of the external fields, which sources and surfaces read too.
  [[nodiscard]] bool updates_tables() const {
    return run_.problem.fields.electric.uses(kTime) || run_.problem.fields.magnetic.uses(kTime);
  }

  /// Call this for every species, after the output of a step has read the charge, and before any particle
  /// changes.
  void begin_step(int species, i64 step);
  /// Pushes a species whose push is due.
  void push(int species, i64 step);
  /// Replaces `begin_step` and `push` in the last step of a run. Takes the velocity sums, if a row of the
  /// history needs them.
  void measure(int species);

  [[nodiscard]] std::vector<Population>& populations() { return populations_; }
  [[nodiscard]] const std::vector<Population>& populations() const { return populations_; }

  /// Records rows of the history from the host. The lists have one value for each row and species.
  void record_rows(i64 row, const std::vector<VelocitySums>& sums, const std::vector<i64>& created);

  // The members of the concept Stage.
  static constexpr const char* kName = "the particle push";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run);
  static std::optional<std::string> persistent_obstacle(const Problem& problem);
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& reduction, i64 step);
  /// The row's velocity sums are taken by the next `push` or `measure` of each species.
  void record_history(i64 row);

  void read_history(std::span<HistoryRow> rows);

 private:
  RunContext run_;
  std::vector<Population> populations_;
  RowBuffer<VelocitySums> sums_;
  std::vector<VelocitySums*> pending_sums_;  ///< for each species; null if no row waits for its sums
  /// For each row and species, the particles created so far are `offset`, plus the value in `slots_` if
  /// `has_slots`.
  RowBuffer<u64> slots_;
  struct Created {
    i64 offset;
    bool has_slots;
  };
  std::vector<Created> created_;
};

}  // namespace tonks
