#include "io/deck/process_defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/problem/cross_sections.hpp"

namespace tonks {

Process ProcessDefaults::process_of(const Block& block, const Section* own) {
  own_ = own;
  Process process{block.label, *block.kind, block.loss, completed(block.curve, *block.kind, block.loss)};
  if (process.kind == CollisionKind::ionization) process.sharing = read_sharing(process);
  if (const char* key = product_key_of(process.kind)) read_product(key, process);
  return process;
}

void ProcessDefaults::forbid_unread(const Section& table) const {
  for (const char* key : {"ions", "negative_ions", "sharing", "opal_energy", "angles"}) {
    if (!read_.contains(table.path() + key)) table.forbid({key}, "no process here takes it");
  }
}

const Section& ProcessDefaults::holder(const std::string& key) {
  const Section& table = own_ != nullptr && own_->has(key) ? *own_ : section_;
  read_.insert(table.path() + key);
  return table;
}

EnergySharing ProcessDefaults::read_sharing(const Process& process) {
  const bool argon = is_builtin(section_);
  EnergySharing sharing{
      holder("sharing").value_or("sharing", argon ? "'opal'" : "'equal'").choice(kSharingRuleNames),
      std::max(process.loss, 1e-3),
      holder("angles").value_or("angles", argon ? "'binary'" : "'isotropic'").choice() == "binary"};
  if (sharing.rule == EnergySharing::Rule::opal && (holder("opal_energy").has("opal_energy") || argon))
    sharing.opal_energy = holder("opal_energy").value_or("opal_energy", "'10 eV'").real() / kElementaryCharge;
  return sharing;
}

void ProcessDefaults::read_product(const std::string& key, Process& process) {
  const Section& table = holder(key);
  process.product_table = table.path();
  if (table.has(key) && table.is_valid(key)) process.product = read_one_species(table[key], top_, problem_);
}

}  // namespace tonks
