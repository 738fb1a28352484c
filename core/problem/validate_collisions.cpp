#include <fmt/format.h>

#include "core/problem/estimates.hpp"
#include "core/problem/steps.hpp"

namespace tonks {
namespace {

/// Checks what all particles that a process creates must fulfil.
void validate_created(const Species& projectile, const Species& product, const std::string& key,
                      Findings& findings) {
  findings.require(
      product.mobile, key,
      fmt::format("'{}' is not mobile. Name another species, or give it a long 'subcycle'.", product.name));
  findings.require(
      projectile.weight <= 1000 * product.weight, key,
      fmt::format(
          "each event would make {:.3g} macro-particles of '{}', and 1000 is the most. Raise its weight.",
          projectile.weight / product.weight, product.name));
}

void validate_feeds(const Problem& problem, const Collisions& collisions, const Process& process,
                    Findings& findings) {
  const std::string key = (process.table.empty() ? collisions.key() : process.table) + ".feeds";
  double charge = 0;
  for (const Substance& fed : process.feeds) {
    findings.require(
        !fed.is_gas || problem.evolves(fed), key,
        fmt::format("this has no effect, because '{}' does not evolve. Give that gas a 'diffusion'.",
                    problem.name_of(fed)));
    if (fed.is_gas) continue;
    charge += problem.species[fed.index].charge;
    validate_created(problem.species[collisions.species], problem.species[fed.index], key, findings);
  }
  findings.require(
      std::abs(charge) < 1e-3 * kElementaryCharge, key,
      fmt::format("these products have the charge {:.3g} q_e, so the process would not keep the charge. Name "
                  "its ions and electrons with 'ions', 'negative_ions' or 'electrons'.",
                  charge / kElementaryCharge));
  findings.require(std::ssize(process.feeds) <= kMaxReactionProducts, key,
                   fmt::format("name {} products at most.", kMaxReactionProducts));
}

/// For the detachment, and for the ionization by an ion.
void validate_freed_electron(const Problem& problem, const Collisions& collisions, const Process& process,
                             Findings& findings) {
  const Species& species = problem.species[collisions.species];
  const std::string key = collisions.key() + ".electrons";
  findings.require(
      process.kind != CollisionKind::detachment || std::abs(species.charge / kElementaryCharge + 1) < 1e-3,
      collisions.key(), fmt::format("the detachment '{}' needs ions with the charge -q_e.", process.label));
  if (process.electrons < 0)
    return findings.require(
        !problem.fields.self_consistent, key,
        fmt::format(
            "missing key. Without it the {} '{}' would lose charge. Name the species of the electrons.",
            name_in(kCollisionKindNames, process.kind), process.label));
  const Species& electrons = problem.species[process.electrons];
  findings.require(has_electron_mass(electrons) && electrons.charge < 0, key,
                   fmt::format("'{}' is not a species of electrons. Name another.", electrons.name));
  validate_created(species, electrons, key, findings);
}

void validate_product(const Problem& problem, const Collisions& collisions, const Process& process,
                      const std::string& key, Findings& findings) {
  const Species& species = problem.species[collisions.species];
  const Species& product = problem.species[process.product];
  const Gas& gas = problem.gases[collisions.gas];
  const double charge = process.kind != CollisionKind::ionization ? species.charge
                        : collisions.of_electrons                 ? -species.charge
                                                                  : kElementaryCharge;
  if (std::abs(product.charge - charge) > 1e-3 * std::abs(charge) ||
      (collisions.of_electrons && process.product == collisions.species)) {
    findings.error(
        key, fmt::format("'{}' must be another species, with the charge {:.3g} q_e, for charge to be kept.",
                         product.name, charge / kElementaryCharge));
  } else if (product.mass > 1.1 * gas.mass) {
    findings.warn(key,
                  fmt::format("'{}' is heavier than '{}', from which '{}' makes it. Check the two masses.",
                              product.name, gas.name, process.label));
  }
  validate_created(species, product, key, findings);
}

void validate_process(const Problem& problem, const Collisions& collisions, const Process& process,
                      Findings& findings) {
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  findings.require(is_possible(process.kind, collisions.of_electrons), collisions.key(),
                   fmt::format("'{}' is not a process for '{}'.", process.label, species.name));
  if (findings.is_valid("species")) validate_feeds(problem, collisions, process, findings);
  if (frees_electron(process.kind, collisions.of_electrons) && findings.is_valid("species"))
    validate_freed_electron(problem, collisions, process, findings);
  const char* product_key = product_key_of(process.kind);
  if (collisions.of_electrons && product_key != nullptr && species.charge > 0) {
    return findings.require(
        false, collisions.key(),
        fmt::format("'{}' are positive, and the {} '{}' is a process of electrons. Positrons can have only "
                    "elastic and excitation processes, with cross sections of their own.",
                    species.name, name_in(kCollisionKindNames, process.kind), process.label));
  }
  if (product_key == nullptr)
    return findings.require(process.product < 0, collisions.key(),
                            fmt::format("'{}' has no product.", process.label));
  const std::string key =
      (process.product_table.empty() ? collisions.key() : process.product_table) + "." + product_key;
  if (!findings.is_valid(key)) return;
  if (process.product >= 0) {
    if (findings.is_valid("species")) validate_product(problem, collisions, process, key, findings);
  } else if (process.kind != CollisionKind::charge_exchange) {
    findings.require(!problem.fields.self_consistent, key,
                     fmt::format("missing key. Without it the {} '{}' would lose charge. Name the species "
                                 "that it creates, which may start empty.",
                                 name_in(kCollisionKindNames, process.kind), process.label));
  } else if (std::abs(species.mass / gas.mass - 1) > 0.1) {
    findings.warn(collisions.key(),
                  fmt::format("'{}' leaves an ion of '{}', which counts as one of '{}' with another "
                              "mass. Name its own species as 'ions'.",
                              process.label, gas.name, species.name));
  }
}

void validate_set(const Problem& problem, const Collisions& collisions, Findings& findings) {
  const Species& species = problem.species[collisions.species];
  const Gas& gas = problem.gases[collisions.gas];
  if (!findings.are_valid({species.key(), gas.key(), "grid"})) return;
  if (!species.mobile)
    return findings.error(collisions.key() + ".species", "that species is not mobile. Name another.");
  const auto first = std::ranges::find_if(problem.collisions, [&](const Collisions& other) {
    return other.species == collisions.species && other.gas == collisions.gas;
  });
  if (&*first != &collisions) {
    return findings.error(
        collisions.key() + ".gas",
        fmt::format("[collisions.{}] is for '{}' in '{}' too. Put all their processes under one.",
                    first->name, species.name, gas.name));
  }
  for (const Process& process : collisions.processes)
    validate_process(problem, collisions, process, findings);
}

void validate_probability(const Problem& problem, int index, Findings& findings) {
  const Species& species = problem.species[index];
  findings.require(std::ssize(problem.products_of(index)) <= kMaxProducts, species.key(),
                   fmt::format("its collisions may create {} other species at most. Combine some of them.",
                               kMaxProducts - 1));
  const double peak = problem.peak_collisions_per_push(index);
  const double probability = -std::expm1(-peak);
  if (problem.numerics.collision_rule != CollisionRule::null_collision ||
      probability <= kHighCollisionProbability)
    return;
  findings.warn(
      "time.step",
      fmt::format("the collision probability of '{}' is {:.3g} per {}, so they collide {:.0f} % too seldom. "
                  "Use {:.2g} s or less{}, or, if few of them are as fast as their tables reach, "
                  "numerics.collision_rule = \"per_particle\".",
                  species.name, probability, species.subcycle > 1 ? "push" : "step",
                  100 * (1 - probability / peak), 0.09 * problem.time_step / peak,
                  species.subcycle > 1 ? ", a smaller 'subcycle'" : ""));
}

}  // namespace

void validate_collisions(const Problem& problem, Findings& findings) {
  for (const Collisions& collisions : problem.collisions) validate_set(problem, collisions, findings);
  if (!findings.are_valid({"collisions", "species", "gas", "grid"})) return;
  for (int index = 0; findings.is_valid("time") && index < std::ssize(problem.species); ++index)
    validate_probability(problem, index, findings);
}

}  // namespace tonks
