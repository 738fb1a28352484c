// Reads the reactions and the Coulomb collisions.
#include <fmt/format.h>

#include "core/problem/cross_sections.hpp"
#include "io/deck/cross_section_set.hpp"
#include "io/deck/read_curve.hpp"

namespace tonks {
namespace {

void read_reactants(const Section& section, const Section& top, const Problem& problem, Reaction& reaction) {
  const Entry entry = section["species"];
  const std::vector<Substance> reactants = read_substances(entry, top, problem);
  if (!entry.is_valid()) return;
  if (reactants.size() != 2)
    return entry.fail(fmt::format(
        "name the two species that meet, not {}. A species that reacts with itself is named twice.",
        reactants.size()));
  if (reactants[0].is_gas != reactants[1].is_gas)
    return entry.fail(
        "a collision of a species with a gas is a process. Give it in a [collisions.NAME] table, where a "
        "process may have a 'rate' too.");
  reaction.reactants = {reactants[0], reactants[1]};
}

void read_cross_section(const Section& section, const std::string& key, Reaction& reaction) {
  if (section.has("threshold")) reaction.threshold = section["threshold"].real() / kElementaryCharge;
  if (!section.is_valid("threshold")) return;
  Curve curve = key == "table" ? read_table_curve(section, reaction.threshold)
                               : read_formula_curve(section, reaction.threshold, read_max_energy(section));
  if (!section.is_valid()) return;
  const double scale = section.has("scale") ? section["scale"].real() : 1;
  for (double& value : curve.values) value *= scale;
  reaction.cross_section = completed(
      curve, reaction.threshold > 0 ? CollisionKind::excitation : CollisionKind::elastic, reaction.threshold);
  if (const double value = reaction.cross_section.at(std::max(reaction.threshold + 1, 10.0)); value > 2e-17)
    section.warn(
        key,
        fmt::format(
            "the cross section is {:.3g} m² above 10 eV, which is far larger than an ion. Check its unit.",
            value));
}

void read_reaction(const Section& section, const Section& top, Problem& problem) {
  Reaction reaction{section.name()};
  read_reactants(section, top, problem, reaction);
  reaction.products = read_substances(section["products"], top, problem);
  if (reaction.is_of_gases())
    section.forbid({"table", "formula", "every"}, "two gases react with a 'rate', whenever they are updated");
  const std::string key = cross_section_key(section, {"rate", "table", "formula"});
  if (key == "rate") {
    reaction.rate = section["rate"].real();
    section.exclude("rate", {"threshold", "scale", "max_energy"}, "a 'rate' does not depend on the energy");
  } else if (!key.empty()) {
    read_cross_section(section, key, reaction);
  }
  if (key == "table") section.exclude("table", {"max_energy"}, "the cross section is not a formula");
  if (section.has("electron_energy"))
    reaction.electron_energy = section["electron_energy"].real() / kElementaryCharge;
  if (section.has("every")) reaction.every = section["every"].integer();
  if (section.is_valid()) problem.reactions.push_back(std::move(reaction));
}

void read_coulomb(const Section& section, const Section& top, Problem& problem) {
  const Entry entry = section["species"];
  std::vector<int> species;
  for (const Entry& item : entry.items()) species.push_back(read_one_species(item, top, problem));
  if (entry.is_valid() && (species.empty() || species.size() > 2))
    entry.fail("name one species, or two. Each further pair needs a [coulomb.NAME] of its own.");
  CoulombCollisions collisions{.name = section.name(), .every = section["every"].integer()};
  if (section.has("logarithm")) collisions.logarithm = section["logarithm"].real();
  if (!section.is_valid()) return;
  collisions.species = {species.front(), species.back()};
  problem.coulomb.push_back(std::move(collisions));
}

}  // namespace

void read_reactions(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("reaction")) read_reaction(section, top, problem);
  for (const Section& section : top.tables_in("coulomb")) read_coulomb(section, top, problem);
}

}  // namespace tonks
