#include "kernels/collisions/pairs/pair_collisions.hpp"

namespace tonks {

PairCollisions::PairCollisions(const RunContext& run, std::vector<Population>& populations,
                               const GasDensities& gases, const EventGrid& events)
    : run_(run),
      particles_(populations.begin(), populations.end()),
      velocities_(particles_.begin(), particles_.end()),
      lists_(particles_.begin(), particles_.end()),
      coulomb_(run) {
  for (const Reaction& reaction : run.problem.reactions) {
    if (!reaction.is_of_gases()) reactions_.emplace_back(reaction, populations, gases, events);
  }
}

i64 PairCollisions::bytes(const RunContext& run) {
  const Problem& problem = run.problem;
  i64 total = CoulombOperator::bytes(run) + ProcessTallies::bytes(2 * std::ssize(problem.reactions));
  i64 space = 0;
  for (int i = 0; i < std::ssize(problem.species); ++i) {
    const Species& species = problem.species[i];
    const bool scatters = std::ranges::any_of(problem.coulomb, [i](const CoulombCollisions& one) {
      return std::ranges::count(one.species, i) > 0;
    });
    if (!species.reacts && !scatters) continue;
    const i64 count = run.ranks.largest_partition(species.count);
    total += GatheredParticles::bytes(run, species, count) +
             (species.reacts ? CellSort::bytes(run, count) : 0) +
             (scatters ? VelocityList::bytes(run, species, count) : 0);
    space = std::max(space, count * (species.reacts ? 12 : 4) * 9 / 8);
  }
  return total + space;
}

std::set<int> PairCollisions::scattering_species(i64 step) const {
  std::set<int> species;
  for (const CoulombCollisions& one : run_.problem.coulomb) {
    if (one.is_due(step)) species.insert(one.species.begin(), one.species.end());
  }
  return species;
}

std::set<int> PairCollisions::reacting_species(i64 step) const {
  std::set<int> species;
  for (const PairReaction& one : reactions_) {
    if (one.reaction().is_due(step))
      species.insert({one.reaction().reactants[0].index, one.reaction().reactants[1].index});
  }
  return species;
}

void PairCollisions::collide(i64 step) {
  const std::set<int> scattering = scattering_species(step);
  const std::set<int> reacting = reacting_species(step);
  std::set<int> all = scattering;
  all.insert(reacting.begin(), reacting.end());
  for (int part = 0; part < run_.ranks.size(); ++part) {
    for (const int index : all) particles_[index].gather(part);
    for (const int index : scattering) velocities_[index].build(step, space_.bins);
    for (const CoulombCollisions& one : run_.problem.coulomb) {
      if (one.is_due(step))
        coulomb_.collide(one, velocities_, particles_[one.species[0]].population().depositor(), step, part);
    }
    for (const int index : scattering) velocities_[index].write_back();
    for (const int index : reacting) lists_[index].build(step, space_);
    for (PairReaction& one : reactions_) {
      if (one.reaction().is_due(step)) one.react(lists_, step);
    }
    for (const int index : all) particles_[index].write_back();
  }
}

void PairCollisions::serialize(Archive& archive, i64 /*step*/) {
  coulomb_.serialize(archive);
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
