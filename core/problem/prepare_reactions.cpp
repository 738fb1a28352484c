#include "core/problem/cross_sections.hpp"
#include "core/problem/diffusion.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// The density that a species may reach. A plasma stays below ωp·dt = 1 for its lightest species.
double largest_density(const Problem& problem, const Species& species) {
  if (!species.gains) return species.estimates.peak_density;
  double frequency = 0;  // at a density of 1 m⁻³
  for (const Species& one : problem.species) frequency = std::max(frequency, plasma_frequency(one, 1));
  if (!problem.fields.self_consistent || species.charge == 0 || frequency == 0) return kLargestDensity;
  return std::max(species.estimates.peak_density, std::pow(frequency * problem.time_step, -2));
}

/// A particle reacts in one pass with a probability of at most 10⁻³. The interval is prime, so that the
/// passes see every phase of a period.
i64 default_interval(const Problem& problem, const Reaction& reaction) {
  double density = 0;
  for (const Substance& one : reaction.reactants)
    density = std::max(density, largest_density(problem, problem.species[one.index]));
  for (const i64 every : {199, 97, 47, 23, 11}) {
    if (reaction.peak_rate * density * problem.time_at(every) <= 1e-3) return every;
  }
  return 1;
}

/// A product starts with the velocity of the centre of mass.
double typical_product_speed(const Problem& problem, const Reaction& reaction, const Species& product) {
  double speed = has_electron_mass(product)
                     ? std::sqrt(kElementaryCharge * reaction.electron_energy / kElectronMass)
                     : 0;
  if (reaction.is_of_gases())
    return speed + std::sqrt(problem.gases[reaction.reactants[0].index].peak_temperature / product.mass);
  const Species& first = problem.species[reaction.reactants[0].index];
  const Species& second = problem.species[reaction.reactants[1].index];
  for (const Species* one : {&first, &second})
    speed += one->mass / (first.mass + second.mass) * one->estimates.top_speed(1);
  return speed;
}

void sort_out_products(Problem& problem, Reaction& reaction) {
  for (const Substance& product : reaction.products) {
    if (product.is_gas) {
      if (!reaction.is_of_gases()) count_by(problem, product, reaction.reactants[0].index);
      continue;
    }
    int k = 0;
    while (k < 2 && (reaction.survives[k] || reaction.reactants[k] != product)) ++k;
    if (k < 2) {
      reaction.survives[k] = true;
    } else {
      reaction.created.push_back(product.index);
      Species& species = problem.species[product.index];
      species.gains = true;
      species.estimates.include_speed(typical_product_speed(problem, reaction, species));
    }
  }
}

void prepare_reacting_species(Problem& problem, Reaction& reaction) {
  for (const int k : {0, 1}) {
    Species& species = problem.species[reaction.reactants[k].index];
    species.has_ids = species.reacts = true;
    species.loses = species.loses || !reaction.survives[k];
  }
  if (reaction.cross_section.values.empty()) return;
  const double mass = problem.reduced_mass(reaction.reactants[0].index, reaction.reactants[1].index);
  reaction.peak_rate = CrossSectionTable({{.cross_section = reaction.cross_section}}).peak() *
                       std::sqrt(2 * kElementaryCharge / mass);
}

}  // namespace

void prepare_reactions(Problem& problem) {
  for (Reaction& reaction : problem.reactions) {
    reaction.peak_rate = reaction.rate;
    sort_out_products(problem, reaction);
    if (!reaction.is_of_gases()) prepare_reacting_species(problem, reaction);
  }
  problem.gas_interval = gas_interval_of(problem);
  for (Reaction& reaction : problem.reactions) {
    if (reaction.is_of_gases()) reaction.every = problem.gas_interval;
    if (reaction.every == 0) reaction.every = default_interval(problem, reaction);
  }
  for (const CoulombCollisions& collisions : problem.coulomb) {
    for (const int index : collisions.species) problem.species[index].has_ids = true;
  }
}

}  // namespace tonks
