#include "app/cli/describe_collisions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "core/problem/estimates.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

std::string sum_text(const Problem& problem, std::span<const Substance> substances) {
  std::string text;
  for (const Substance& one : substances) text.append(text.empty() ? "" : " + ") += problem.name_of(one);
  return text.empty() ? "nothing" : text;
}

std::string interval_text(i64 steps) {
  return steps == 1 ? "every step" : fmt::format("every {} steps", steps);
}

std::string describe_gas(const Problem& problem, const GasEvolution& evolution) {
  std::string text = fmt::format("a gas that diffuses with D = {:.4g} m²/s; updated {}", evolution.diffusion,
                                 interval_text(problem.gas_interval));
  if (evolution.lifetime > 0) text += fmt::format("; lifetime {:.4g} s", evolution.lifetime);
  if (evolution.acceleration > 1)
    text += fmt::format("; accelerated {:.4g} times, so it evolves for {:.4g} s", evolution.acceleration,
                        evolution.acceleration * problem.time_at(problem.steps));
  return text;
}

std::string describe_process(const Problem& problem, const Collisions& collisions, const Process& process) {
  std::string text = fmt::format(
      "{:15} {:>9}  {}", process.loss < 0 ? "superelastic" : name_in(kCollisionKindNames, process.kind),
      has_threshold(process.kind) ? fmt::format("{:.6g} eV", std::abs(process.loss)) : "",
      printable(process.label));
  if (process.anisotropic) text += ", anisotropic";
  for (const int created : {process.product, process.electrons}) {
    if (created >= 0) text += ", creates " + problem.species[created].name;
  }
  if (!process.feeds.empty()) text += ", feeds " + sum_text(problem, process.feeds);
  if (process.feed_fraction < 1)
    text += fmt::format(" in {:.3g} % of the events", 100 * process.feed_fraction);
  return fmt::format("{}  [{}]", text, collisions.stem(process));
}

std::string describe_set(const Problem& problem, const Collisions& collisions) {
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  std::string text =
      fmt::format("{} in {} of {}{:.4g} m^-3{}; collision probability per {} up to {:.3g}", species.name,
                  gas.name, gas.density.is_constant() ? "" : "up to ", gas.peak_density,
                  gas.evolution ? " at the start" : "", species.subcycle == 1 ? "step" : "push",
                  -std::expm1(-collisions.peak_frequency * problem.push_interval(species)));
  for (const Process& process : collisions.processes)
    text += fmt::format("\n{:16}{}", "", describe_process(problem, collisions, process));
  for (const std::string& note : collisions.notes) text += fmt::format("\n{:16}{}", "", printable(note));
  return text;
}

std::string describe_reaction(const Problem& problem, const Reaction& reaction) {
  return fmt::format("{} -> {}; {} {:.4g} m³/s; {}", sum_text(problem, reaction.reactants),
                     sum_text(problem, reaction.products), reaction.rate > 0 ? "k =" : "σ·g up to",
                     reaction.peak_rate, interval_text(reaction.every));
}

std::string describe_coulomb(const Problem& problem, const CoulombCollisions& collisions) {
  const double deflection = coulomb_deflection(problem, collisions);
  return fmt::format(
      "Coulomb collisions of {} with {}, {}; {}{}", problem.species[collisions.species[0]].name,
      problem.species[collisions.species[1]].name, interval_text(collisions.every),
      collisions.logarithm > 0 ? fmt::format("ln Λ = {:.4g}", collisions.logarithm) : "local ln Λ",
      deflection > 0 ? fmt::format("; ν·dt = {:.3g} per pass", deflection) : "");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_collisions(const Problem& problem) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const Gas& gas : problem.gases) {
    if (gas.evolution) lines.emplace_back(gas.name, describe_gas(problem, *gas.evolution));
  }
  for (const Collisions& one : problem.collisions) lines.emplace_back(one.name, describe_set(problem, one));
  for (const Reaction& one : problem.reactions) lines.emplace_back(one.name, describe_reaction(problem, one));
  for (const CoulombCollisions& one : problem.coulomb)
    lines.emplace_back(one.name, describe_coulomb(problem, one));
  return lines;
}

}  // namespace tonks
