#include "app/watch.hpp"

#include <fmt/format.h>

#include <numeric>

#include "io/text.hpp"

namespace tonks {
namespace {

double all_events(const CollisionCounts& counts) {
  return static_cast<double>(std::accumulate(counts.events.begin(), counts.events.end(), u64{0}));
}

}  // namespace

void Watch::warn_once(const std::string& key, int cause, i64 step, const std::string& finding) {
  if (warned_.emplace(key, cause).second)
    warn_(printable(fmt::format("{}: by step {} {}", key, step, finding)));
}

void Watch::look(const HistoryRow& row) {
  for (int i = 0; i < std::ssize(row.collisions); ++i) look_at_collisions(row, i);
  last_ = row;
}

void Watch::look_at_collisions(const HistoryRow& row, int index) {
  const Collisions& collisions = problem_.collisions[index];
  const Species& species = problem_.species[collisions.species];
  const CollisionCounts& counts = row.collisions[index];
  const std::string key = "collisions." + collisions.name;
  if (counts.past_table > 0) {
    const Process& process = *collisions.shortest();
    warn_once(key, 0, row.step,
              fmt::format("some '{}' have passed the end of the table of '{}' at {:.4g} eV, whose last value "
                          "stands for all above. "
                          "Extend the table, or raise 'max_energy' for a formula.",
                          species.name, process.label, process.cross_section.energies.back()));
  } else if (counts.capped > 0 && collisions.shortest() != nullptr &&
             !problem_.gases[collisions.gas].density.is_constant()) {
    warn_once(key, 1, row.step,
              "the gas was denser than any of the samples of its formula, so too few particles collide "
              "there. Make its peak wider than a cell.");
  }
  if (last_.collisions.empty()) return;
  const auto count = static_cast<double>(
      std::max(row.species[collisions.species].count, last_.species[collisions.species].count));
  const double moves = count * static_cast<double>(divide_up(row.step - last_.step, species.subcycle));
  const double events = all_events(counts) - all_events(last_.collisions[index]);
  if (events - 5 * std::sqrt(events) > kHighCollisionProbability * moves && moves > 0) {
    warn_once(key, 2, row.step,
              fmt::format("{:.0f} % of '{}' collide in each move, and none can collide twice, so they "
                          "collide too seldom. Use a smaller time.step{}.",
                          100 * events / moves, species.name, species.subcycle > 1 ? " or subcycle" : ""));
  }
}

}  // namespace tonks
