#include "kernels/collisions/pairs/pair_reaction.hpp"

#include <limits>

#include "kernels/backend/for_each.hpp"

namespace tonks {

PairReaction::PairReaction(const Reaction& reaction, std::vector<Population>& populations,
                           const GasDensities& gases, const EventGrid& events)
    : reaction_(&reaction),
      populations_(&populations),
      grid_counts_(events.block(reaction.key())),
      tallies_(population(0).run, 2),
      trials_(population(0).run.device, 1),
      past_table_(population(0).run.device, 1) {
  past_table_.clear();
  if (reaction.rate == 0)
    table_ = {population(0).run.device, CrossSectionTable({{.cross_section = reaction.cross_section}})};
  for (std::size_t k = 0; k < reaction.products.size(); ++k)
    fed_gases_.at(k) = gases.tally(reaction.products[k], reaction.reactants[0].index);
}

ReactionTrials PairReaction::trials_of(const std::vector<CellList>& lists, i64 step) const {
  const Problem& problem = population(0).run.problem;
  const Species& first = population(0).species;
  const auto reactant = [&](int k) {
    const Population& own = population(k);
    const int index = reaction_->reactants[k].index;
    return Reactant{
        .list = lists[index].view(),
        .species = index,
        .survives = reaction_->survives[k],
        .weight_ratio = own.species.weight / first.weight,
        .mass_fraction = own.species.mass / (first.mass + population(1).species.mass),
        .charge = own.charge_target(),
        .lost = &own.slot_counter.counts()->lost,
        .tally = tallies_.at(k),
        .square_range = own.sum_range.of(3),
        .meter = own.meter(reaction_flow(problem, static_cast<int>(reaction_ - problem.reactions.data())))};
  };
  const bool is_within = &first == &population(1).species;
  // There are n²/2 pairs within a species, but a rate coefficient is defined for k·n² events.
  const double rate = reaction_->peak_rate * (is_within && reaction_->rate > 0 ? 2 : 1);
  return {{reactant(0), reactant(1)},
          is_within,
          population(0).depositor(),
          rate * first.weight_unit() * problem.time_at(reaction_->every) / Metric(problem.grid).cell_volume(),
          {problem.numerics.seed, reaction_->key(), Purpose::reaction},
          step};
}

void PairReaction::react(const std::vector<CellList>& lists, i64 step) {
  const Problem& problem = population(0).run.problem;
  Device& device = population(0).run.device;
  const i64 cells = CellOrder(problem.grid).count();
  ReactionProducts products;
  if (!reaction_->created.empty()) {
    trials_.clear();
    for_each(device, cells, SumReactionTrials{trials_of(lists, step), trials_.data()});
    products = ReactionProducts::reserve(*reaction_, *populations_, population(0).species,
                                         static_cast<i64>(trials_.download()[0]));
  }
  const double velocity = scales_of(problem).velocity;
  const double mass = problem.reduced_mass(reaction_->reactants[0].index, reaction_->reactants[1].index);
  const Curve& curve = reaction_->cross_section;
  const bool has_end = !curve.values.empty() && curve.values.back() > 0;
  for_each(
      device, cells,
      ReactInCell{trials_of(lists, step), table_.view(), velocity / reaction_->peak_rate,
                  0.5 * mass * velocity * velocity / kElementaryCharge, reaction_->threshold,
                  has_end ? curve.energies.back() : std::numeric_limits<double>::infinity(),
                  scaled_inverse_c_squared(problem), products, fed_gases_, grid_counts_, past_table_.data()});
}

void PairReaction::serialize(Archive& archive) {
  const std::string group = reaction_->key() + "/";
  tallies_.serialize(archive, {group + "first", group + "second"});
  tonks::serialize(archive, group + "past_table", population(0).run.device, past_table_);
}

std::vector<HistoryRow::OfProcess> PairReaction::read_history(i64 rows) const {
  const std::vector<ProcessTally> tallies = tallies_.read(rows);
  std::vector<HistoryRow::OfProcess> totals;
  for (i64 row = 0; row < rows; ++row) {
    totals.push_back(ProcessTallies::in_si(tallies[2 * row], population(0)));
    totals.back().energy_loss += ProcessTallies::in_si(tallies[2 * row + 1], population(1)).energy_loss;
  }
  return totals;
}

}  // namespace tonks
