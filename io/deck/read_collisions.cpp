#include <algorithm>

#include "core/problem/estimates.hpp"
#include "io/deck/process_draft.hpp"

namespace tonks {
namespace {

void read_frame(const Section& section, Collisions& collisions) {
  const std::vector<Section> tables = section.tables_in("process");
  const bool own = !std::all_of(tables.begin(), tables.end(), selects_blocks);
  collisions.frame =
      (own ? section["frame"] : section.value_or("frame", "'center_of_mass'")).choice(kFrameNames);
  const bool central = collisions.frame == Frame::center_of_mass;
  if (!central && is_builtin(section))
    section.fail("frame", "the built-in set is for the centre of mass. Use \"center_of_mass\".");
  collisions.notes.emplace_back(central ? "energies are those in the centre-of-mass frame"
                                        : "energies are those of the ion on an atom at rest");
}

void read_set(const Section& section, const Section& top, Problem& problem) {
  Collisions collisions{section.name(), read_one_species(section["species"], top, problem),
                        read_gas_name(section["gas"], top, problem)};
  if (collisions.species < 0 || collisions.gas < 0) return;
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  if (!top.is_valid("species." + species.name) || !top.is_valid("gas." + gas.name) || !top.is_valid("grid"))
    return;
  collisions.of_electrons = has_electron_mass(species);
  if (collisions.of_electrons && species.charge > 0 && section.has("cross_sections")) {
    return section.fail("cross_sections",
                        "this set is for electrons. Positrons need cross sections of their own, as a 'table' "
                        "or a 'formula' of an elastic or excitation process.");
  }
  if (!section.has("cross_sections") && section.has("process"))
    section.forbid({"target", "projectile", "database", "sort_rows"}, "there is no 'cross_sections'");
  if (collisions.of_electrons) {
    section.forbid({"frame", "projectile"}, "the species is one of electrons");
  } else {
    read_frame(section, collisions);
  }
  read_processes(section, top, problem, collisions);
  if (std::ranges::any_of(collisions.processes, &Process::anisotropic) && section.has("anisotropy")) {
    collisions.anisotropy = section["anisotropy"].formula();
  } else if (section.is_valid()) {
    section.forbid({"anisotropy"}, "no process here has scattering = \"okhrimovskyy\"");
  }
  if (section.is_valid()) problem.collisions.push_back(std::move(collisions));
}

}  // namespace

void read_collisions(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("collisions")) read_set(section, top, problem);
  const Section numerics = top.table("numerics");
  if (top.names_in("collisions").empty()) {
    numerics.forbid({"collision_rule"}, "there are no collisions");
  } else {
    problem.numerics.collision_rule = numerics["collision_rule"].choice(kCollisionRuleNames);
  }
}

}  // namespace tonks
