// Decides which species store a weight for each particle, chooses the unit of these weights, and checks the
// keys.
#include <fmt/format.h>

#include <cmath>

#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// A new particle inherits the weight of its parent. So the products of a weighted species are weighted too.
void pass_on_weights(Problem& problem) {
  const auto pass = [&](int parent, int product) {
    if (product >= 0 && problem.species[parent].weighted) problem.species[product].weighted = true;
  };
  for (std::size_t round = 0; round < problem.species.size(); ++round) {
    for (const Emission& emission : problem.emissions) pass(emission.species, emission.emits);
    for (const Collisions& collisions : problem.collisions) {
      for (const Process& process : collisions.processes) pass(collisions.species, process.product);
    }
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

/// The resolution of the weights is 2⁻²⁸ of the reference weight, unless a species needs the room to grow.
int weight_bits_of(const Problem& problem) {
  double bits = 28;
  const auto fit = [&](int limit, double weight) { bits = std::min(bits, limit - 1 - std::log2(weight)); };
  for (const Species& species : problem.species) {
    if (!species.weighted) continue;
    fit(kTotalWeightBits - 4, static_cast<double>(species.count) * species.estimates.mean_weight);
    fit(kMergedWeightBits - 1, species.estimates.largest_weight);
    if (species.max_count == 0 || !species.gains) continue;
    fit(kTotalWeightBits, largest_total(problem, species));
    fit(kMergedWeightBits - 1, largest_total(problem, species) / static_cast<double>(species.max_count));
  }
  return static_cast<int>(std::max(bits, 10.0));
}

void validate_counts(const Species& species, Findings& findings) {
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
}

}  // namespace

void prepare_weights(Problem& problem, const Findings& findings) {
  for (Species& species : problem.species) {
    species.weighted =
        species.weighting != Weighting::equal || species.is_resampled() || !species.listed_weights.empty();
    species.has_ids = species.has_ids || species.is_resampled();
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
    validate_counts(species, findings);
  }
}

}  // namespace tonks
