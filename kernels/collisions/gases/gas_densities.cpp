#include "kernels/collisions/gases/gas_densities.hpp"

#include <utility>

#include "core/base/error.hpp"
#include "kernels/backend/reduce.hpp"

namespace tonks {
namespace {

/// A formula of the time is sampled at the ends of this many parts of an interval. The number is prime, so
/// that the samples are not in phase with a period of whole steps.
constexpr int kTimeParts = 13;

struct CollectTally {
  const u64* tally;
  double per_count;
  double* source;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    source[i] += per_count * static_cast<double>(static_cast<i64>(tally[i]));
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
  const double* factors;

  TONKS_HOST_DEVICE double operator()(int /*row*/, i64 i) const { return values[i] * factors[i]; }
};

}  // namespace

GasDensities::GasDensities(const RunContext& run, std::vector<Population>& populations,
                           const EventGrid& events)
    : run_(run), formulas_(run.device), gases_(run.problem.gases.size()) {
  const Problem& problem = run.problem;
  if (!is_active(problem)) return;
  const i64 nodes = problem.grid.nodes().count();
  for (int i = 0; i < std::ssize(gases_); ++i) {
    const Gas& gas = problem.gases[i];
    GasOnNodes& view = on_nodes_.emplace_back(
        GasOnNodes{{nullptr, formulas_.add(gas.density)}, formulas_.add(gas.temperature), nullptr, nullptr});
    if (!gas.evolution) continue;
    const GasDiffusion& diffusion = gases_[i].diffusion.emplace(run, i);
    view.density.on_grid = diffusion.density().data();
    view.volume = diffusion.volume();
    view.source = diffusion.source();
    for (std::size_t k = 0; k < gas.evolution->counted_by.size(); ++k)
      gases_[i].tallies.emplace_back(run.device, nodes).clear();
  }
  for (const Reaction& reaction : problem.reactions) {
    if (reaction.is_of_gases()) reactions_.emplace_back(run, reaction, populations, events);
  }
  sum_ = Summation<double>(run.device, nodes);
  total_ = Buffer<double>(run.device, 1);
  words_ = Buffer<u64>(run.device, 2);
  measure(0);
}

i64 GasDensities::bytes(const RunContext& run) {
  const Grid& grid = run.problem.grid;
  i64 total = GasReaction::bytes(grid) * std::ranges::count_if(run.problem.reactions, &Reaction::is_of_gases);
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
  for (const OfGas& gas : gases_) {
    for (const Buffer<u64>& tally : gas.tallies) sum_over_ranks(run_, tally);
  }
  const int parts = parts_of_update();
  for (int part = 0; part < parts; ++part) {
    for (int i = 0; i < std::ssize(gases_); ++i) {
      if (gases_[i].diffusion) set_source(i);
    }
    for (GasReaction& one : reactions_) one.react(on_nodes_, step, part, parts);
    for (OfGas& gas : gases_) {
      if (gas.diffusion) gas.diffusion->advance(parts);
    }
  }
  for (OfGas& gas : gases_) {
    for (Buffer<u64>& tally : gas.tallies) tally.clear();
  }
  for (GasReaction& one : reactions_) one.finish(on_nodes_, step);
  measure(step + 1);
}

int GasDensities::parts_of_update() const {
  const Problem& problem = run_.problem;
  std::vector<double> peaks;
  for (std::size_t i = 0; i < gases_.size(); ++i)
    peaks.push_back(problem.gases[i].changes_density() ? gases_[i].peak : problem.gases[i].peak_density);
  const double parts = reaction_parts(problem, peaks);
  if (parts <= kMostReactionParts) return static_cast<int>(parts);
  throw SharedFailure(
      "a reaction would consume a gas thousands of times within one update. Check each 'rate', or lower the "
      "'acceleration' of the gas.");
}

/// The source from the events of the particles.
void GasDensities::set_source(int gas) {
  const Problem& problem = run_.problem;
  const OfGas& own = gases_[gas];
  const i64 nodes = problem.grid.nodes().count();
  run_.device.fill(reinterpret_cast<u64*>(own.diffusion->source()), nodes, u64{0});
  for (std::size_t k = 0; k < own.tallies.size(); ++k) {
    const Species& species = problem.species[problem.gases[gas].evolution->counted_by[k]];
    for_each(
        run_.device, nodes,
        CollectTally{own.tallies[k].data(), events_per_count(species) / problem.time_at(problem.gas_interval),
                     own.diffusion->source()});
  }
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
                   FindGasExtremes{problem.grid, on_nodes_[i].density, problem.time_at(step),
                                   problem.time_at(problem.gas_interval), gas.evolution ? 0 : kTimeParts,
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
  for (GasReaction& one : reactions_) one.serialize(archive);
  if (archive.restores() && is_active(problem)) measure(step - step % problem.gas_interval);
}

void GasDensities::record_history(i64 /*row*/) {
  if (updates_ == 0) return;
  Row& row = rows_.emplace_back();
  for (const GasReaction& one : reactions_) row.events.push_back(one.events());
  for (const OfGas& gas : gases_) row.numbers.push_back(gas.number);
}

void GasDensities::read_history(std::span<HistoryRow> rows) {
  const std::vector<Row> recorded = std::exchange(rows_, {});
  for (std::size_t k = 0; k < std::min(rows.size(), recorded.size()); ++k) {
    rows[k].gas_numbers = recorded[k].numbers;
    rows[k].reactions.resize(run_.problem.reactions.size());
    for (std::size_t i = 0; i < reactions_.size(); ++i)
      rows[k].reactions[&reactions_[i].reaction() - run_.problem.reactions.data()].events =
          recorded[k].events[i];
  }
}

}  // namespace tonks
