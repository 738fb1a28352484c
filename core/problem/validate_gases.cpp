#include <fmt/format.h>

#include <set>

#include "core/problem/diffusion.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Whether any process or reaction feeds a gas, consumes it, or has it as a partner.
struct GasUses {
  bool is_fed = false;
  bool is_consumed = false;
  bool is_partner = false;

  GasUses(const Problem& problem, int index) {
    const Substance gas{true, index};
    for (const Collisions& collisions : problem.collisions) {
      is_partner = is_partner || collisions.gas == index;
      for (const Process& process : collisions.processes)
        add(std::ranges::count(process.feeds, gas) -
            (collisions.gas == index && consumes_atom(process.kind) ? 1 : 0));
    }
    for (const Reaction& reaction : problem.reactions) {
      is_partner =
          is_partner ||
          std::ranges::count(reaction.reactants, gas) + std::ranges::count(reaction.products, gas) > 0;
      add(std::ranges::count(reaction.products, gas) - std::ranges::count(reaction.reactants, gas));
    }
  }

 private:
  void add(i64 change) {
    is_fed = is_fed || change > 0;
    is_consumed = is_consumed || change < 0;
  }
};

void validate_evolution(const Problem& problem, int index, const GasUses& uses, Findings& findings) {
  const Gas& gas = problem.gases[index];
  const GasEvolution& evolution = *gas.evolution;
  const bool reaches_walls = evolution.diffusion > 0 &&
                             std::ranges::any_of(evolution.wall_loss, [](double loss) { return loss > 0; });
  findings.require(!gas.density.uses(kTime), gas.key() + ".density",
                   "the gas evolves, so this is its density at t = 0. Remove 't' from the formula.");
  findings.require(uses.is_fed || gas.peak_density > 0, gas.key(),
                   "this has no effect, because the gas starts empty and nothing makes it. Name it in the "
                   "'feeds' of a process.");
  findings.require(!reaches_walls || gas.peak_temperature > 0, gas.key() + ".temperature",
                   "atoms at rest never hit a wall. Give a temperature above 0.");
  if (!findings.are_valid({gas.key(), "time", "boundary", "object"})) return;
  if (uses.is_fed && !reaches_walls && !uses.is_consumed && evolution.lifetime == 0)
    findings.warn(gas.key(),
                  "this gas has a source and no sink, so its density keeps rising. Give it a 'wall_loss', a "
                  "'lifetime' or a reaction.");
  const DiffusionSteps steps =
      diffusion_steps(problem, index, DiffusionOperator(problem, gas).fastest_decay, 1);
  findings.require(steps.stages <= 10000,
                   gas.key() + (evolution.acceleration > 1 ? ".acceleration" : ".diffusion"),
                   "the gas would settle many times within one step. Check 'diffusion' and 'lifetime', or "
                   "lower 'acceleration'.");
}

void validate_gas_reaction(const Problem& problem, const Reaction& reaction, Findings& findings) {
  std::vector<Substance> all = reaction.products;
  all.insert(all.end(), reaction.reactants.begin(), reaction.reactants.end());
  std::set<double> accelerations;
  for (const Substance& one : all) {
    if (problem.evolves(one)) accelerations.insert(problem.gases[one.index].evolution->acceleration);
  }
  if (accelerations.size() > 1)
    findings.warn(reaction.key(),
                  "its gases have different values of 'acceleration', so it does not keep their atoms before "
                  "the steady state. Give them the same value.");
}

}  // namespace

void validate_gases(const Problem& problem, Findings& findings) {
  if (!findings.are_valid({"collisions", "reaction", "species", "gas", "grid"})) return;
  for (int index = 0; index < std::ssize(problem.gases); ++index) {
    const Gas& gas = problem.gases[index];
    const GasUses uses(problem, index);
    if (gas.evolution) validate_evolution(problem, index, uses, findings);
    findings.require(
        gas.evolution || uses.is_partner, gas.key(),
        "this has no effect, because nothing collides with it. Add a [collisions.NAME], or remove it.");
  }
  for (const Reaction& reaction : problem.reactions) {
    if (reaction.is_of_gases()) validate_gas_reaction(problem, reaction, findings);
  }
  std::vector<double> peaks;
  for (const Gas& gas : problem.gases) peaks.push_back(gas.peak_density);
  findings.require(
      !findings.is_valid("time") || reaction_parts(problem, peaks) <= kMostReactionParts, "time.step",
      "a reaction would consume a gas thousands of times within one step. Check each 'rate', or lower the "
      "'acceleration' of the gas.");
}

}  // namespace tonks
