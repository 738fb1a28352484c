#pragma once

#include <set>

#include "kernels/collisions/pairs/coulomb_operator.hpp"
#include "kernels/collisions/pairs/pair_reaction.hpp"

namespace tonks {

/// The stage in which particles meet other particles of their cell: Coulomb collisions, and then reactions.
/// It acts at x(n + 1) with v(n + ½). A sub-cycled species takes part as its last push has left it.
class PairCollisions {
 public:
  PairCollisions(const RunContext& run, std::vector<Population>& populations, const GasDensities& gases,
                 const EventGrid& events);

  [[nodiscard]] bool is_due(i64 step) const {
    return !scattering_species(step).empty() || !reacting_species(step).empty();
  }
  /// Call this after all other work on the particles of a step, and before the sums over the ranks.
  void collide(i64 step);

  [[nodiscard]] const std::vector<PairReaction>& reactions() const { return reactions_; }
  [[nodiscard]] const CoulombOperator& coulomb() const { return coulomb_; }

  // The members of the concept Stage.
  static constexpr const char* kName = "reactions or Coulomb collisions";
  static bool is_active(const Problem& problem) { return problem.has_pairs(); }
  static i64 bytes(const RunContext& run);
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 row);
  void read_history(std::span<HistoryRow> rows);

 private:
  [[nodiscard]] std::set<int> scattering_species(i64 step) const;
  [[nodiscard]] std::set<int> reacting_species(i64 step) const;

  RunContext run_;
  // These have an entry for each species.
  std::vector<GatheredParticles> particles_;
  std::vector<VelocityList> velocities_;
  std::vector<CellList> lists_;

  CellListSpace space_;
  CoulombOperator coulomb_;
  std::vector<PairReaction> reactions_;
};

}  // namespace tonks
