// The checks of the run monitor that concern collisions.
#include <fmt/format.h>

#include <numeric>

#include "core/problem/estimates.hpp"
#include "kernels/engine/run_monitor.hpp"

namespace tonks {
namespace {

/// The causes of the warnings about a set of collisions. Checkpoints store these numbers.
enum CollisionCause { kPastTable, kCapped, kFrequent, kOverdrawn, kDenseGas, kDeflected };

}  // namespace

void RunMonitor::check_tables(i64 step, int set, const CollisionCounts& counts) {
  const Collisions& collisions = run_.problem.collisions[set];
  if (counts.past_table > 0) {
    const Process& process = *collisions.shortest();
    warn_once(collisions.key(), kPastTable, step,
              fmt::format("some '{}' have passed the end of the table of '{}' at {:.4g} eV, whose last value "
                          "stands for all above. "
                          "Extend the table, or raise 'max_energy' for a formula.",
                          run_.problem.species[collisions.species].name, process.label,
                          process.cross_section.energies.back()));
  } else if (counts.capped > 0 && !run_.problem.gases[collisions.gas].density.is_constant()) {
    warn_once(collisions.key(), kCapped, step,
              "the gas was denser than any of the samples of its formula, so too few particles collide "
              "there. Make its peak wider than a cell, and longer than 8 steps.");
  }
}

void RunMonitor::check_chemistry(i64 step) {
  for (const PairReaction& one : pairs_.reactions()) {
    const Reaction& reaction = one.reaction();
    if (reaction.rate == 0 && one.has_passed_table())
      warn_once(reaction.key(), kPastTable, step,
                fmt::format("some pairs have passed the end of the table at {:.4g} eV, and may react too "
                            "seldom. Extend the table, or raise 'max_energy' for a formula.",
                            reaction.cross_section.energies.back()));
  }
  for (const CoulombCollisions& one : run_.problem.coulomb) {
    // `validate` has judged the plasma of t = 0.
    if (coulomb_deflection(run_.problem, one) <= kLargeCoulombDeflection &&
        pairs_.coulomb().is_too_coarse(one))
      warn_once(one.key(), kDeflected, step,
                fmt::format(
                    "most particles are in cells where a typical pair has ν·dt above {} in one pass, so the "
                    "collisions are too weak. Use a smaller time.step{}.",
                    kLargeCoulombDeflection, one.every > 1 ? " or 'every'" : ""));
  }
  for (const MonteCarloCollisions::OfSpecies& one : collisions_.species()) {
    const double probability = -std::expm1(-one.mcc.peak);
    if (one.mcc.rule == CollisionRule::null_collision && probability > kHighCollisionProbability &&
        -std::expm1(-run_.problem.peak_collisions_per_push(one.species)) <= kHighCollisionProbability)
      warn_once(
          run_.problem.collisions[one.views[0].set].key(), kDenseGas, step,
          fmt::format("a gas has grown so dense that the collision probability of '{}' is {:.3g}, so they "
                      "collide {:.0f} % too seldom. Use a smaller time.step, or numerics.collision_rule = "
                      "\"per_particle\".",
                      run_.problem.species[one.species].name, probability,
                      100 * (1 - probability / one.mcc.peak)));
  }
  for (int i = 0; i < std::ssize(run_.problem.gases); ++i) {
    if (gases_.is_overdrawn(i))
      warn_once(
          run_.problem.gases[i].key(), kOverdrawn, step,
          "the events of one update have consumed much more of this gas than there was, so its density is "
          "mostly noise. Lower its 'acceleration', or use more macro-particles.");
  }
}

void RunMonitor::check_collisions(i64 step, int index, const std::vector<CollisionCounts>& counts,
                                  i64 pushed) {
  const Species& species = populations_[index].species;
  const Collisions* busiest = nullptr;
  i64 total = 0;
  for (i64 most = -1, set = 0; set < std::ssize(counts); ++set) {
    const Collisions& collisions = run_.problem.collisions[set];
    if (collisions.species != index) continue;
    const auto events =
        static_cast<i64>(std::accumulate(counts[set].events.begin(), counts[set].events.end(), u64{0}));
    total += events;
    if (events > most) busiest = &collisions;
    most = std::max(most, events);
  }
  OfSpecies& own = species_[index];
  const auto events = static_cast<double>(total - own.events);
  const auto pushes = static_cast<double>(pushed - own.pushed);
  // A probability from few pushes would be mostly noise, so they are left for the next check.
  if (busiest == nullptr || pushes < (own.pushed == 0 && step == run_.problem.steps ? 1 : 1000)) return;
  own.events = total;
  own.pushed = pushed;
  worst_.include({.collision_probability = events / pushes});
  if (events - 5 * std::sqrt(events) <= kHighCollisionProbability * pushes) return;
  warn_once(busiest->key(), kFrequent, step,
            fmt::format("{:.0f} % of '{}' collide in each push, and none can collide twice, so they "
                        "collide too seldom. Use a smaller time.step{}.",
                        100 * events / pushes, species.name, species.subcycle > 1 ? " or subcycle" : ""));
}

}  // namespace tonks
