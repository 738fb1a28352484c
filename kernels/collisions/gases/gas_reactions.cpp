#include "kernels/collisions/gases/gas_reactions.hpp"

#include "kernels/backend/reduce.hpp"

namespace tonks {
namespace {

struct NodeEvents {
  const double* events;

  TONKS_HOST_DEVICE double operator()(int /*row*/, i64 i) const { return events[i]; }
};

struct SumGasBirths {
  GasBirthCount counts;
  u64* total;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    if (const u64 count = counts(node, i); count > 0) atomic_add(*total, count);
  }
};

}  // namespace

GasReaction::GasReaction(const RunContext& run, const Reaction& reaction,
                         std::vector<Population>& populations, const EventGrid& grid)
    : run_(run),
      reaction_(&reaction),
      populations_(&populations),
      grid_counts_(grid.block(reaction.key())),
      node_events_(run.device, run.problem.grid.nodes().count()),
      sum_(run.device, node_events_.size()),
      total_(run.device, 1),
      births_(run.device, 1) {}

void GasReaction::react(const std::vector<GasOnNodes>& gases, i64 step, int part, int parts) {
  const Problem& problem = run_.problem;
  const double duration = problem.time_at(problem.gas_interval) / parts;
  if (part == 0) node_events_.clear();
  ReactGases body{.grid = problem.grid,
                  .time = problem.time_at(step + 1) - (parts - part - 0.5) * duration,
                  .duration = duration,
                  .rate = reaction_->rate,
                  .densities = {},
                  .volume = {},
                  .sources = {},
                  .events = node_events_.data()};
  for (const int k : {0, 1}) {
    const GasOnNodes& gas = gases[reaction_->reactants[k].index];
    body.densities[k] = gas.density;
    body.sources[k] = gas.source;
    if (gas.volume != nullptr) body.volume = gas.volume;
  }
  for (std::size_t k = 0; k < reaction_->products.size(); ++k) {
    if (reaction_->products[k].is_gas) body.sources.at(2 + k) = gases[reaction_->products[k].index].source;
  }
  for_each_point(run_.device, problem.grid.nodes(), body);
}

void GasReaction::finish(const std::vector<GasOnNodes>& gases, i64 step) {
  sum_(NodeEvents{node_events_.data()}, total_.data());
  events_ += total_.download()[0];
  // The block is 0 on the other ranks, so the sum over the ranks keeps the bits.
  if (grid_counts_ != nullptr && run_.ranks.is_first())
    run_.device.copy(grid_counts_, node_events_.data(), 8 * node_events_.size());
  if (!reaction_->created.empty()) create_products(gases[reaction_->reactants[0].index].temperature, step);
}

void GasReaction::create_products(const FormulaView& temperature, i64 step) {
  const Problem& problem = run_.problem;
  const std::vector<int>& created = reaction_->created;
  const Species& reference = problem.species[created[0]];
  const GasBirthCount counts{
      problem.grid,
      node_events_.data(),
      1 / reference.weight,
      reference.weighting == Weighting::radial ? Metric(problem.grid).mean_jacobian() : 0,
      {problem.numerics.seed, reaction_->key(), Purpose::reaction},
      step,
      run_.ranks.rank(),
      run_.ranks.size()};
  births_.clear();
  for_each_point(run_.device, problem.grid.nodes(), SumGasBirths{counts, births_.data()});
  const auto events = static_cast<i64>(births_.download()[0]);
  if (events == 0) return;
  CreateFromGases body{counts,
                       ReactionProducts::reserve(*reaction_, *populations_, reference, events),
                       {},
                       temperature,
                       problem.time_at(step + 1),
                       (*populations_)[created[0]].depositor()};
  for (std::size_t k = 0; k < created.size(); ++k)
    body.square_per_temperature.at(k) =
        1 / (problem.species[created[k]].mass * std::pow(scales_of(problem).velocity, 2));
  for_each_point(run_.device, problem.grid.nodes(), body);
}

}  // namespace tonks
