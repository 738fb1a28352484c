#include "kernels/collisions/gases/gas_densities.hpp"

#include <utility>

#include "kernels/backend/reduce.hpp"
#include "kernels/collisions/event_grid.hpp"
#include "kernels/collisions/gases/gas_reaction_kernels.hpp"

namespace tonks {
namespace {

/// A formula of the time is sampled at the ends of this many parts of an interval.
constexpr int kTimeParts = 10;

struct CollectTally {
  u64* tally;
  double per_count;
  double* source;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    source[i] += per_count * static_cast<double>(static_cast<i64>(tally[i]));
    tally[i] = 0;
  }
};

struct FindGasExtremes {
  Grid grid;
  NodeDensity density;
  double start;
  double duration;
  int parts;
  u64* extremes;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    double peak = 0;
    for (int k = 0; k <= parts; ++k) {
      const double value =
          density(spacetime_point(grid, point_of(node), start + duration * k / kTimeParts), i);
      if (std::isfinite(value)) peak = std::max(peak, value);
    }
    atomic_max(extremes[0], std::bit_cast<u64>(peak));
    if (density.on_grid != nullptr && density.on_grid[i] < 0)
      atomic_max(extremes[1], std::bit_cast<u64>(-density.on_grid[i]));
  }
};

struct NodeProduct {
  const double* values;
  const double* factors;  ///< may be null

  TONKS_HOST_DEVICE double operator()(int /*row*/, i64 i) const {
    return factors != nullptr ? values[i] * factors[i] : values[i];
  }
};

struct SumGasBirths {
  GasBirthCount counts;
  u64* total;

  TONKS_HOST_DEVICE void operator()(const Index3& node, i64 i) const {
    if (const u64 count = counts(node, i); count > 0) atomic_add(*total, count);
  }
};

i64 reacting_nodes(const Problem& problem) {
  return std::ranges::any_of(problem.reactions, &Reaction::is_of_gases) ? problem.grid.nodes().count() : 0;
}

}  // namespace

GasDensities::GasDensities(const RunContext& run, std::vector<Population>& populations)
    : run_(run),
      populations_(populations),
      formulas_(run.device),
      gases_(run.problem.gases.size()),
      events_(run.problem.reactions.size()) {
  const Problem& problem = run.problem;
  if (!is_active(problem)) return;
  const i64 nodes = problem.grid.nodes().count();
  for (int i = 0; i < std::ssize(gases_); ++i) {
    const Gas& gas = problem.gases[i];
    gases_[i].density = formulas_.add(gas.density);
    gases_[i].temperature = formulas_.add(gas.temperature);
    if (!gas.evolution) continue;
    gases_[i].diffusion.emplace(run, i);
    for (std::size_t k = 0; k < gas.evolution->counted_by.size(); ++k)
      gases_[i].tallies.emplace_back(run.device, nodes).clear();
  }
  node_events_ = Buffer<double>(run.device, reacting_nodes(problem));
  sum_ = Summation<double>(run.device, nodes);
  total_ = Buffer<double>(run.device, 1);
  words_ = Buffer<u64>(run.device, 2);
  measure(0);
}

i64 GasDensities::bytes(const RunContext& run) {
  const Grid& grid = run.problem.grid;
  i64 total = 8 * reacting_nodes(run.problem);
  for (const Gas& gas : run.problem.gases) {
    if (gas.evolution)
      total += GasDiffusion::bytes(grid) + 8 * std::ssize(gas.evolution->counted_by) * grid.nodes().count();
  }
  return total;
}

const double* GasDensities::density(int gas) const {
  return gases_[gas].diffusion ? gases_[gas].diffusion->density().data() : nullptr;
}

u64* GasDensities::tally(const Substance& substance, int species) const {
  if (!run_.problem.evolves(substance)) return nullptr;
  const std::vector<int>& all = run_.problem.gases[substance.index].evolution->counted_by;
  return gases_[substance.index].tallies.at(std::ranges::find(all, species) - all.begin()).data();
}

void GasDensities::update(i64 step) {
  for (int i = 0; i < std::ssize(gases_); ++i) {
    if (gases_[i].diffusion) collect_tallies(i);
  }
  for (int i = 0; i < std::ssize(events_); ++i) {
    if (run_.problem.reactions[i].is_of_gases()) react(i, step);
  }
  for (OfGas& gas : gases_) {
    if (gas.diffusion) gas.diffusion->advance();
  }
  measure(step + 1);
}

void GasDensities::collect_tallies(int gas) {
  const Problem& problem = run_.problem;
  const OfGas& own = gases_[gas];
  const i64 nodes = problem.grid.nodes().count();
  run_.device.fill(reinterpret_cast<u64*>(own.diffusion->source()), nodes, u64{0});
  for (std::size_t k = 0; k < own.tallies.size(); ++k) {
    const Species& species = problem.species[problem.gases[gas].evolution->counted_by[k]];
    sum_over_ranks(run_, own.tallies[k]);
    for_each(
        run_.device, nodes,
        CollectTally{own.tallies[k].data(), events_per_count(species) / problem.time_at(problem.gas_interval),
                     own.diffusion->source()});
  }
}

void GasDensities::react(int index, i64 step) {
  const Problem& problem = run_.problem;
  const Reaction& reaction = problem.reactions[index];
  const auto source_of = [&](const Substance& one) {
    return problem.evolves(one) ? gases_[one.index].diffusion->source() : nullptr;
  };
  const double duration = problem.time_at(problem.gas_interval);
  ReactGases body{.grid = problem.grid,
                  .time = problem.time_at(step + 1) - duration / 2,
                  .rate = reaction.rate,
                  .events = node_events_.data()};
  for (const int k : {0, 1}) {
    const int gas = reaction.reactants[k].index;
    body.densities[k] = {density(gas), gases_[gas].density};
    body.sources[k] = source_of(reaction.reactants[k]);
    if (gases_[gas].diffusion) body.volume = gases_[gas].diffusion->volume();
  }
  for (std::size_t k = 0; k < reaction.products.size(); ++k)
    body.sources.at(2 + k) = source_of(reaction.products[k]);
  for_each_point(run_.device, problem.grid.nodes(), body);
  sum_(NodeProduct{node_events_.data(), nullptr}, total_.data());
  events_[index] += duration * total_.download()[0];
  if (!reaction.created.empty()) create_products(reaction, step);
}

void GasDensities::create_products(const Reaction& reaction, i64 step) {
  const Problem& problem = run_.problem;
  const Species& reference = problem.species[reaction.created[0]];
  const GasBirthCount counts{
      problem.grid,
      node_events_.data(),
      problem.time_at(problem.gas_interval) / reference.weight,
      reference.weighting == Weighting::radial ? Metric(problem.grid).mean_jacobian() : 0,
      {problem.numerics.seed, reaction.key(), Purpose::reaction},
      step,
      run_.ranks.rank(),
      run_.ranks.size()};
  words_.clear();
  for_each_point(run_.device, problem.grid.nodes(), SumGasBirths{counts, words_.data()});
  const auto events = static_cast<i64>(words_.download()[0]);
  if (events == 0) return;
  CreateFromGases body{counts,
                       ReactionProducts::reserve(reaction, populations_, reference, events),
                       {},
                       gases_[reaction.reactants[0].index].temperature,
                       problem.time_at(step + 1),
                       populations_[reaction.created[0]].depositor()};
  for (std::size_t k = 0; k < reaction.created.size(); ++k)
    body.square_per_temperature.at(k) =
        1 / (problem.species[reaction.created[k]].mass * std::pow(scales_of(problem).velocity, 2));
  for_each_point(run_.device, problem.grid.nodes(), body);
}

void GasDensities::measure(i64 step) {
  const Problem& problem = run_.problem;
  for (int i = 0; i < std::ssize(gases_); ++i) {
    OfGas& own = gases_[i];
    const Gas& gas = problem.gases[i];
    if (!gas.changes_density()) continue;
    const bool is_flat = !gas.evolution && gas.density.with(kTime, 0).is_constant();
    words_.clear();
    for_each_point(run_.device, is_flat ? Extent{} : problem.grid.nodes(),
                   FindGasExtremes{problem.grid,
                                   {density(i), own.density},
                                   problem.time_at(step),
                                   problem.time_at(problem.gas_interval),
                                   gas.evolution ? 0 : kTimeParts,
                                   words_.data()});
    if (own.diffusion) sum_(NodeProduct{density(i), own.diffusion->volume()}, total_.data());
    const std::vector<u64> extremes = words_.download();
    own.peak = std::bit_cast<double>(extremes[0]);
    own.deficit = std::bit_cast<double>(extremes[1]);
    if (own.diffusion) own.number = total_.download()[0];
  }
  ++updates_;
}

void GasDensities::serialize(Archive& archive, i64 step) {
  const Problem& problem = run_.problem;
  for (std::size_t i = 0; i < gases_.size(); ++i) {
    if (!gases_[i].diffusion) continue;
    const Gas& gas = problem.gases[i];
    tonks::serialize(archive, gas.key() + "/density", run_.device, gases_[i].diffusion->density());
    for (std::size_t k = 0; k < gases_[i].tallies.size(); ++k)
      serialize_sum(archive, gas.key() + "/events/" + problem.species[gas.evolution->counted_by[k]].name,
                    run_, gases_[i].tallies[k], true);
  }
  for (std::size_t i = 0; i < events_.size(); ++i) {
    if (problem.reactions[i].is_of_gases())
      archive.serialize(problem.reactions[i].key() + "/events", events_[i]);
  }
  if (archive.restores() && is_active(problem)) measure(step - step % problem.gas_interval);
}

void GasDensities::record_history(i64 /*row*/) {
  if (updates_ == 0) return;
  Row& row = rows_.emplace_back(Row{{}, events_});
  for (const OfGas& gas : gases_) row.numbers.push_back(gas.number);
}

void GasDensities::read_history(std::span<HistoryRow> rows) {
  const std::vector<Row> recorded = std::exchange(rows_, {});
  for (std::size_t k = 0; k < std::min(rows.size(), recorded.size()); ++k) {
    rows[k].gas_numbers = recorded[k].numbers;
    rows[k].reactions.resize(events_.size());
    for (std::size_t i = 0; i < events_.size(); ++i) rows[k].reactions[i].events += recorded[k].events[i];
  }
}

}  // namespace tonks
