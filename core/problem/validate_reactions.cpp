// Checks the reactions and the Coulomb collisions, and looks for species that have no sink.
#include <fmt/format.h>

#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// The events are counted in the weights of the first species, so the other weights must not be too far off.
void validate_weights(const Problem& problem, const Reaction& reaction, Findings& findings) {
  if (reaction.is_of_gases() && reaction.created.empty()) return;
  const Species& first =
      problem.species[reaction.is_of_gases() ? reaction.created[0] : reaction.reactants[0].index];
  const auto require_within = [&](const Species& other, double factor, const char* member) {
    findings.require(
        first.weight < factor * other.weight && other.weight < factor * first.weight, reaction.key() + member,
        fmt::format("the weights of '{}' and '{}' differ by more than a factor of {:g}. Bring them closer.",
                    first.name, other.name, factor));
  };
  if (!reaction.is_of_gases()) require_within(problem.species[reaction.reactants[1].index], 1e5, ".species");
  for (const int index : reaction.created) require_within(problem.species[index], 1e3, ".products");
}

void validate_interval(const Problem& problem, const std::string& key, i64 every, Findings& findings) {
  if (every > problem.steps && problem.steps > 0 && findings.is_valid("time"))
    findings.warn(
        key,
        fmt::format("the first pass comes after {} steps, and the run ends before it. Set a smaller 'every'.",
                    every));
}

void validate_reaction(const Problem& problem, const Reaction& reaction, Findings& findings) {
  const std::string key = reaction.key();
  const auto charge_of = [&](const auto& list, const char* member) {
    double charge = 0;
    for (const Substance& one : list) {
      if (one.is_gas) continue;
      charge += problem.species[one.index].charge / kElementaryCharge;
      findings.require(
          problem.species[one.index].mobile, key + member,
          fmt::format("'{}' is not mobile. Give it a long 'subcycle' instead.", problem.name_of(one)));
    }
    return charge;
  };
  const double before = charge_of(reaction.reactants, ".species");
  const double after = charge_of(reaction.products, ".products");
  findings.require(
      std::abs(after - before) < 1e-3, key + ".products",
      fmt::format("the reaction does not keep the charge: {:.3g} q_e goes in, and {:.3g} q_e comes out. List "
                  "every charged product, also a reactant that survives.",
                  before, after));
  findings.require(std::ssize(reaction.products) <= kMaxReactionProducts, key + ".products",
                   fmt::format("name {} products at most.", kMaxReactionProducts));
  findings.require(
      reaction.threshold == 0 || reaction.survives[0] || reaction.survives[1], key + ".threshold",
      "no reactant survives to lose this energy. Remove the key, and let the cross section start there.");
  const auto is_electron = [&](int index) { return has_electron_mass(problem.species[index]); };
  findings.require(reaction.electron_energy == 0 || std::ranges::any_of(reaction.created, is_electron),
                   key + ".electron_energy",
                   "this has no effect, because the reaction frees no electron. Remove it.");
  const auto evolves = [&](const Substance& one) { return problem.evolves(one); };
  findings.require(!reaction.is_of_gases() || std::ranges::any_of(reaction.reactants, evolves),
                   key + ".species",
                   "neither gas evolves. Give one of them a 'diffusion', or use a [source.NAME].");
  findings.require(
      !std::ranges::is_permutation(reaction.reactants, reaction.products) || reaction.threshold > 0,
      key + ".products", "this has no effect, because the products are the reactants. Remove it.");
  validate_weights(problem, reaction, findings);
  if (reaction.rate > 1e-11)
    findings.warn(
        key + ".rate",
        fmt::format("{:.3g} m³/s is faster than any usual reaction. Did you mean \"{:.3g} cm^3/s\"?",
                    reaction.rate, reaction.rate));
  if (reaction.is_of_gases()) return;
  const double density = std::max(problem.species[reaction.reactants[0].index].estimates.peak_density,
                                  problem.species[reaction.reactants[1].index].estimates.peak_density);
  if (reaction.peak_rate * density * problem.time_at(problem.steps) > 1e-3)
    validate_interval(problem, key, reaction.every, findings);
}

void validate_coulomb(const Problem& problem, const CoulombCollisions& collisions, Findings& findings) {
  const std::string key = collisions.key() + ".species";
  const Species& first = problem.species[collisions.species[0]];
  const Species& second = problem.species[collisions.species[1]];
  for (const Species* one : {&first, &second})
    findings.require(one->charge != 0, key,
                     fmt::format("'{}' has no charge. Name another species.", one->name));
  findings.require(first.mobile || second.mobile, key,
                   "this has no effect, because no species here is mobile. Remove it.");
  const auto same = std::ranges::find_if(problem.coulomb, [&](const CoulombCollisions& other) {
    return std::ranges::is_permutation(other.species, collisions.species);
  });
  findings.require(
      &*same == &collisions, key,
      fmt::format("[coulomb.{}] has the same species, so they would collide twice. Keep one.", same->name));
  findings.require(
      !problem.numerics.relativistic, collisions.key(),
      "Coulomb collisions are not relativistic in Tonks. Remove this table, or numerics.relativistic.");
  if (!findings.are_valid({collisions.key(), "time"})) return;
  validate_interval(problem, collisions.key(), collisions.every, findings);
  if (const double deflection = coulomb_deflection(problem, collisions); deflection > kLargeCoulombDeflection)
    findings.warn(
        collisions.key(),
        fmt::format("a typical pair has ν·dt = {:.3g} in one pass, so the collisions are too weak. Use a "
                    "smaller time.step{}, for a value near 0.01.",
                    deflection, collisions.every > 1 ? " or 'every'" : ""));
}

/// The key of a table that creates a species inside the plasma, or nothing.
std::optional<std::string> source_in_volume(const Problem& problem, int species) {
  for (const Collisions& collisions : problem.collisions) {
    for (const Process& process : collisions.processes) {
      if (std::ranges::count(process.created(), species) > 0) return collisions.key();
    }
  }
  for (const Reaction& reaction : problem.reactions) {
    if (std::ranges::count(reaction.created, species) > 0) return reaction.key();
  }
  for (const Source& source : problem.sources) {
    if (source.surface < 0 && source.listed.empty() && source.makes(species)) return source.key();
  }
  return std::nullopt;
}

/// The potential of a plasma is above that of its walls, so it traps cold negative ions.
void validate_sinks(const Problem& problem, Findings& findings) {
  const auto is_positive = [](const Species& one) { return one.charge > 0; };
  if (!problem.fields.self_consistent || std::ranges::none_of(problem.species, is_positive) ||
      std::ranges::none_of(problem.species, has_electron_mass))
    return;
  for (int index = 0; index < std::ssize(problem.species); ++index) {
    const Species& ions = problem.species[index];
    if (ions.charge >= 0 || has_electron_mass(ions) || ions.loses) continue;
    if (const std::optional<std::string> key = source_in_volume(problem, index))
      findings.warn(
          *key, fmt::format(
                    "this creates '{}', and no process removes them. A plasma traps negative ions, so their "
                    "number keeps rising, and a discharge does not settle. Add a detachment, or a "
                    "[reaction.NAME] for their mutual neutralization.",
                    ions.name));
  }
}

}  // namespace

void validate_reactions(const Problem& problem, Findings& findings) {
  if (!findings.are_valid({"species", "gas", "grid"})) return;
  if (findings.are_valid({"collisions", "reaction"})) validate_sinks(problem, findings);
  findings.require(!problem.has_pairs() || problem.grid.cell_count() <= 1 << 29, "grid.cells",
                   "with reactions or Coulomb collisions, a grid has 2²⁹ cells at most. Use fewer cells.");
  for (const Reaction& reaction : problem.reactions) validate_reaction(problem, reaction, findings);
  for (const CoulombCollisions& collisions : problem.coulomb) validate_coulomb(problem, collisions, findings);
}

}  // namespace tonks
