#include "io/deck/inheritance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/cross_sections.hpp"

namespace tonks {

Process Inheritance::process_of(const Block& block, const Section* own) {
  own_ = own;
  Process process{block.label, *block.reaction, block.loss,
                  completed(block.curve, *block.reaction, block.loss)};
  if (process.reaction == Reaction::ionization) process.sharing = read_sharing(process);
  if (process.reaction == Reaction::attachment) process.product = read_product("negative_ions", process, 1);
  if (process.reaction == Reaction::ionization) process.product = read_product("ions", process, -1);
  if (process.reaction == Reaction::charge_exchange) process.product = read_product("ions", process, 1);
  return process;
}

void Inheritance::forbid_unread(const Section& table) const {
  for (const char* key : {"ions", "negative_ions", "sharing", "opal_energy", "angles"}) {
    if (!read_.contains(table.path() + key)) table.forbid({key}, "no process here takes it");
  }
}

const Section& Inheritance::holder(const std::string& key) {
  const Section& table = own_ != nullptr && own_->has(key) ? *own_ : section_;
  read_.insert(table.path() + key);
  return table;
}

Sharing Inheritance::read_sharing(const Process& process) {
  const bool argon = is_builtin(section_);
  Sharing sharing{static_cast<Sharing::Rule>(
                      holder("sharing").value_or("sharing", argon ? "'opal'" : "'equal'").choice()),
                  std::max(process.loss, 1e-3),
                  holder("angles").value_or("angles", argon ? "'binary'" : "'isotropic'").choice() == 1};
  if (sharing.rule == Sharing::Rule::opal && (holder("opal_energy").has("opal_energy") || argon))
    sharing.opal_energy = holder("opal_energy").value_or("opal_energy", "'10 eV'").real() / kElementaryCharge;
  return sharing;
}

int Inheritance::read_product(const std::string& key, const Process& process, int sign) {
  const Section& table = holder(key);
  const Species& species = problem_.species[collisions_.species];
  if (!table.has(key)) {
    if (problem_.fields.self_consistent && is_of_electrons(process.reaction) && table.is_sound(key)) {
      table.fail(key, fmt::format("missing key. Without it the {} '{}' would lose charge. Name the species "
                                  "that it feeds, which may start empty.",
                                  kReactionNames.at(static_cast<int>(process.reaction)), process.label));
    }
    return -1;
  }
  const int index = table.is_sound(key) ? read_one_species(table[key], top_, problem_) : -1;
  if (index < 0 || !top_.is_sound("species")) return -1;
  const Species& product = problem_.species[index];
  if (index == collisions_.species && process.reaction == Reaction::charge_exchange) return -1;
  if (std::abs(product.charge - sign * species.charge) > 1e-3 * std::abs(species.charge) ||
      index == collisions_.species) {
    table.fail(key,
               fmt::format("'{}' must be another species, with the charge {:.3g} q_e, for charge to be kept.",
                           product.name, sign * species.charge / kElementaryCharge));
  } else if (!product.mobile) {
    table.fail(key, fmt::format("'{}' is not mobile. Name another species, or give it a long 'subcycle'.",
                                product.name));
  } else if (const Gas& gas = problem_.gases[collisions_.gas]; product.mass > 1.1 * gas.mass) {
    table.warn(key, fmt::format("'{}' is heavier than '{}', from which '{}' makes it. Check the two masses.",
                                product.name, gas.name, process.label));
  }
  if (species.weight > 1000 * product.weight) {
    table.fail(
        key,
        fmt::format(
            "each event would make {:.3g} macro-particles of '{}', and 1000 is the most. Raise its weight.",
            species.weight / product.weight, product.name));
  }
  return index;
}

}  // namespace tonks
