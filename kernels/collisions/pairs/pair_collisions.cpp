#include "kernels/collisions/pairs/pair_collisions.hpp"

namespace tonks {

PairCollisions::PairCollisions(const RunContext& run, std::vector<Population>& populations,
                               const GasDensities& gases, const EventGrid& events)
    : run_(run), populations_(populations), lists_(populations.begin(), populations.end()), coulomb_(run) {
  for (const Reaction& reaction : run.problem.reactions) {
    if (!reaction.is_of_gases()) reactions_.emplace_back(reaction, populations, gases, events);
  }
}

i64 PairCollisions::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = CoulombOperator::bytes(run) + ProcessTallies::bytes(2 * std::ssize(problem.reactions));
  i64 largest = 0;
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const auto has_it = [i](const CoulombCollisions& one) { return std::ranges::count(one.species, i) > 0; };
    if (!problem.species[i].reacts && std::ranges::none_of(problem.coulomb, has_it)) continue;
    const i64 count = run.ranks.largest_partition(problem.species[i].count);
    total += CellList::bytes(run, problem.species[i], count);
    largest = std::max(largest, count);
  }
  return total + CellList::space_bytes(largest);
}

std::vector<int> PairCollisions::paired_species(i64 step) const {
  std::vector<int> species;
  for (const CoulombCollisions& one : run_.problem.coulomb) {
    if (one.is_due(step)) species.insert(species.end(), one.species.begin(), one.species.end());
  }
  for (const PairReaction& one : reactions_) {
    if (one.reaction().is_due(step))
      species.insert(species.end(), {one.reaction().reactants[0].index, one.reaction().reactants[1].index});
  }
  std::ranges::sort(species);
  species.erase(std::unique(species.begin(), species.end()), species.end());
  return species;
}

void PairCollisions::collide(i64 step) {
  const std::vector<int> species = paired_species(step);
  for (int part = 0; part < run_.ranks.size(); ++part) {
    for (const int index : species) lists_[index].build(part, step, space_);
    for (const CoulombCollisions& one : run_.problem.coulomb) {
      if (one.is_due(step))
        coulomb_.collide(one, {lists_[one.species[0]].view(), lists_[one.species[1]].view()},
                         populations_[one.species[0]].depositor(), step);
    }
    for (PairReaction& one : reactions_) {
      if (one.reaction().is_due(step)) one.react(lists_, step);
    }
    for (const int index : species) lists_[index].write_back();
  }
}

void PairCollisions::serialize(Archive& archive, i64 /*step*/) {
  for (PairReaction& one : reactions_) one.serialize(archive);
}

void PairCollisions::record_history(i64 row) {
  for (PairReaction& one : reactions_) one.record_history(row);
}

void PairCollisions::read_history(std::span<HistoryRow> rows) {
  for (const PairReaction& one : reactions_) {
    const std::vector<HistoryRow::OfProcess> totals = one.read_history(std::ssize(rows));
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows[k].reactions.resize(run_.problem.reactions.size());
      rows[k].reactions[&one.reaction() - run_.problem.reactions.data()] = totals[k];
    }
  }
}

}  // namespace tonks
