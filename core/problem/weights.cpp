// Decides which species store a weight for each particle, chooses the unit of these weights, and checks the
// keys.
#include <fmt/format.h>

#include <cmath>

#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// The particles of a reaction must stand for equal numbers of real particles, to keep the charge exactly. If
/// their weights differ, a reaction takes away a part of a particle's weight.
void share_weights(Problem& problem, const Reaction& reaction) {
  std::vector<int> members = reaction.created;
  for (const Substance& one : reaction.reactants) {
    if (!one.is_gas) members.push_back(one.index);
  }
  const auto differs = [&](int index) {
    return problem.species[index].weighted ||
           std::abs(problem.species[index].weight / problem.species[members.front()].weight - 1) > 1e-14;
  };
  if (std::ranges::none_of(members, differs)) return;
  for (const int index : members) problem.species[index].weighted = true;
}

/// A new particle inherits the weight of its parent. So the products of a weighted species are weighted too.
void pass_on_weights(Problem& problem) {
  const auto pass = [&](int parent, int product) {
    if (product >= 0 && problem.species[parent].weighted) problem.species[product].weighted = true;
  };
  for (std::size_t round = 0; round < problem.species.size(); ++round) {
    for (const Emission& emission : problem.emissions) pass(emission.species, emission.emits);
    for (const Collisions& collisions : problem.collisions) {
      for (const Process& process : collisions.processes) {
        for (const int created : process.created()) pass(collisions.species, created);
      }
    }
    for (const Reaction& reaction : problem.reactions) share_weights(problem, reaction);
  }
}

/// The total weight to which a species with `max_count` may grow, in reference weights. A plasma cannot fill
/// the box at a density above ωp·dt = 2. Test particles may grow by a factor of 2³².
double largest_total(const Problem& problem, const Species& species) {
  double frequency = 0;  // at a density of 1 m⁻³
  for (const Species& one : problem.species) frequency = std::max(frequency, plasma_frequency(one, 1));
  if (!problem.fields.self_consistent || species.charge == 0 || frequency == 0)
    return std::ldexp(std::max(species.count, species.max_count), 32);
  return std::pow(2 / (frequency * problem.time_step), 2) * Metric(problem.grid).box_volume() /
         species.weight;
}

/// The smallest weight that matters, in reference weights. On the axis, this is the weight half a cell from
/// it.
double smallest_weight(const Grid& grid, const Species& species) {
  const Metric metric(grid);
  const bool follows_radius = grid.has_axis() && species.weighting != Weighting::equal;
  return species.estimates.smallest_weight *
         (follows_radius ? metric.jacobian(0.5) / metric.mean_jacobian() : 1);
}

/// The unit of the weights is 2⁻²⁸ of the reference weight. It is larger if a species needs the room to grow,
/// but it stays 1/32 of the smallest weight, or 2⁻²⁴ of the reference weight.
int weight_bits_of(const Problem& problem) {
  const auto fitting = [](int limit, double weight) { return limit - 1 - std::log2(weight); };
  double at_start = 28;
  double after_growth = 28;
  double needed = 10;
  for (const Species& species : problem.species) {
    if (!species.weighted) continue;
    at_start = std::min(
        {at_start, fitting(kMergedWeightBits - 1, species.estimates.largest_weight),
         fitting(kTotalWeightBits - 4, static_cast<double>(species.count) * species.estimates.mean_weight)});
    needed =
        std::max(needed, std::min(std::ceil(std::log2(32 / smallest_weight(problem.grid, species))), 24.0));
    for (const Source& source : problem.sources) {
      if (source.has_own_weights && &problem.species[source.products.front().species] == &species)
        at_start =
            std::min(at_start, fitting(kTotalWeightBits - 4, static_cast<double>(source.listed.size()) *
                                                                 species.estimates.largest_weight));
    }
    if (species.max_count == 0 || !species.gains) continue;
    const double total = largest_total(problem, species);
    after_growth = std::min({after_growth, fitting(kTotalWeightBits, total),
                             fitting(kMergedWeightBits - 1, total / static_cast<double>(species.max_count))});
  }
  return static_cast<int>(std::max(std::min(at_start, std::max(after_growth, needed)), 10.0));
}

/// The macro-particles that the sources give a species between two looks at its count.
double burst_of(const Problem& problem, const Species& species) {
  double rate = 0;
  for (const Source& source : problem.sources) {
    for (const Source::Product& product : source.products)
      rate += &problem.species[product.species] == &species && source.balances.empty() ? source.mean_rate : 0;
  }
  return rate * problem.time_at(kResampleEvery);
}

void validate_counts(const Problem& problem, const Species& species, Findings& findings) {
  const std::string key = species.key() + (species.max_count > 0 ? ".max_count" : ".min_count");
  if (species.max_count == 0 && species.min_count == 0) return;
  findings.require(species.mobile, key, "this has no effect, because 'mobile' is false. Remove it.");
  findings.require(species.max_count == 0 || 100 * species.max_count >= 101 * species.min_count, key,
                   fmt::format("the count needs room to vary. Use {} or more, or a smaller min_count.",
                               divide_up(101 * species.min_count, 100)));
  if (species.max_count > 0 && species.count > species.max_count) {
    findings.warn(key,
                  fmt::format("the species starts with {} macro-particles, so some are merged at once, which "
                              "adds noise. Load fewer, or raise the limit.",
                              species.count));
  }
  if (species.max_count > 0 && 2 * burst_of(problem, species) > static_cast<double>(species.max_count)) {
    findings.warn(
        key, fmt::format("the sources add {:.3g} macro-particles in the {} steps between two mergings, so "
                         "the count varies widely and can exceed this limit. Raise it, or raise the weight.",
                         burst_of(problem, species), kResampleEvery));
  }
}

}  // namespace

void prepare_weights(Problem& problem, const Findings& findings) {
  for (Species& species : problem.species) {
    species.weighted =
        species.weighting != Weighting::equal || species.is_resampled() || !species.listed_weights.empty();
    species.has_ids = species.has_ids || species.is_resampled();
  }
  for (const Source& source : problem.sources) {
    if (source.has_own_weights) problem.species[source.products.front().species].weighted = true;
  }
  pass_on_weights(problem);
  const int bits = findings.has_errors() ? 0 : weight_bits_of(problem);
  for (Species& species : problem.species) species.weight_bits = species.weighted ? bits : 0;
}

void validate_weights(const Problem& problem, Findings& findings) {
  for (const Species& species : problem.species) {
    const std::string key = species.key() + ".weighting";
    findings.require(
        species.weighting != Weighting::radial || problem.grid.is_round() || !findings.is_valid("grid"), key,
        "a Cartesian grid has no radius. Use \"equal\" or \"density\", or set grid.geometry.");
    findings.require(
        species.weighting != Weighting::density || species.per_cell > 0 || !findings.is_valid(species.key()),
        key, "\"density\" gives each cell 'per_cell' particles. Give 'density' and 'per_cell'.");
    validate_counts(problem, species, findings);
    if (!species.listed_weights.empty() && species.weight_bits > 0 &&
        std::ldexp(species.estimates.smallest_weight, species.weight_bits) < 16) {
      findings.warn(
          species.key() + ".file",
          fmt::format("its weights are rounded to multiples of {:.3g}, but the smallest is {:.3g}. Give the "
                      "lightest particles a species of their own.",
                      species.weight_unit(), species.estimates.smallest_weight * species.weight));
    }
  }
}

}  // namespace tonks
