#pragma once

#include "kernels/sources/injector.hpp"

namespace tonks {

/// The stage that injects the particles of all sources.
class Sources {
 public:
  Sources(const RunContext& run, std::vector<Population>& populations, const ParticleBoundaries& boundaries,
          RealView potential)
      : populations_(populations), boundaries_(boundaries) {
    for (const Source& source : run.problem.sources)
      injectors_.emplace_back(run, source, populations.front().shapes, boundaries, potential);
    for (const Species& species : run.problem.species) numbered_.push_back(species.count);
  }

  /// Call this first in a step, while the tallies of the surfaces are totals over all ranks.
  void begin_step(i64 step) {
    for (Injector& injector : injectors_) injector.begin_step(step);
  }
  /// Creates the particles of a step, and deposits their charge. Each source gets a new branch.
  void inject(i64 step, Branches& branches) {
    for (Injector& injector : injectors_) {
      branches.next();
      injector.inject(populations_, boundaries_, step, numbered_);
    }
  }

  /// See Injector::backlog.
  [[nodiscard]] i64 backlog(int source) const { return injectors_[source].backlog(); }

  // The members of the concept Stage. ParticlePush and ParticleBoundaries own the counts of new particles.
  static constexpr const char* kName = "sources";
  static bool is_active(const Problem& problem) { return !problem.sources.empty(); }
  static i64 bytes(const RunContext& run) {
    i64 total = 0;
    for (const Source& source : run.problem.sources) total += Injector::bytes(run.problem, source);
    return total;
  }
  void serialize(Archive& archive, i64 /*step*/) {
    for (Injector& injector : injectors_) injector.serialize(archive);
    archive.serialize("numbered", numbered_.data(), std::ssize(numbered_));
  }
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  std::vector<Injector> injectors_;
  std::vector<i64> numbered_;  ///< see Injector::inject
};

}  // namespace tonks
