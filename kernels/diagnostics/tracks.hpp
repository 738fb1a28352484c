#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/problem/history.hpp"
#include "core/problem/snapshot.hpp"
#include "kernels/parallel/reduction.hpp"
#include "kernels/push/population.hpp"

namespace tonks {

/// The stage that records the tracked particles. Their points stay on the device until a batch is collected.
class TrackDiagnostic {
 public:
  TrackDiagnostic(const RunContext& run, const std::vector<Population>& populations);

  /// Adds x(n) and v(n) of each tracked particle.
  void take(i64 step);
  [[nodiscard]] bool full() const;

  /// Calls `use` for each species and each step since the last call, with the points in the order of
  /// Species::tracked. A particle that does not exist at that step has x = NaN. Waits for the device.
  void collect(const std::function<void(int species, i64 step, std::span<const ParticleRecord>)>& use);

  // The members of the concept Stage. The particles carry their own track numbers, and `collect` sums the
  // points over the ranks.
  static constexpr const char* kName = "tracks";
  static bool is_active(const Problem& problem) { return problem.output.tracks.has_value(); }
  static i64 bytes(const RunContext& run);
  /// A step with a track point runs outside the persistent kernel.
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  void serialize(Archive& /*archive*/, i64 /*step*/) {}
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  struct OfSpecies {
    int species;
    Particles copies;  ///< one slot for each track
    Buffer<ParticleRecord> points;
  };

  RunContext run_;
  const std::vector<Population>& populations_;
  std::vector<OfSpecies> species_;
  std::vector<i64> steps_;
};

}  // namespace tonks
