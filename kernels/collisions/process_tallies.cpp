#include "kernels/collisions/process_tallies.hpp"

#include "core/problem/scales.hpp"

namespace tonks {

std::vector<ProcessTally> ProcessTallies::summed(std::vector<ProcessTally> tallies) const {
  for (ProcessTally& tally : tallies) tally.square.carry();
  if (!tallies.empty()) run_.ranks.sum(tallies);
  return tallies;
}

void ProcessTallies::serialize(Archive& archive, const std::vector<std::string>& names) {
  std::vector<ProcessTally> all = summed(tallies_.download());
  for (std::size_t k = 0; k < all.size(); ++k) archive.serialize(names[k], all[k], false);
  // The first rank keeps the totals, and the other ranks continue from 0.
  tallies_.clear();
  if (run_.ranks.is_first() && !all.empty())
    run_.device.transfer(tallies_.data(), all.data(), all.size() * sizeof(ProcessTally));
}

HistoryRow::OfProcess ProcessTallies::in_si(const ProcessTally& tally, const Population& population) {
  const Species& species = population.species;
  const double velocity = scales_of(population.run.problem).velocity;
  const double weight = species.weight_unit();
  return {weight * tally.events.value(), 0.5 * (species.mass * weight * velocity) * velocity *
                                             tally.square.value(population.sum_range.of(3))};
}

}  // namespace tonks
