#include "io/deck/process_defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/problem/cross_sections.hpp"

namespace tonks {

Process ProcessDefaults::process_of(const Block& block, const Section* own) {
  own_ = own;
  Process process{block.label, *block.kind, block.loss, completed(block.curve, *block.kind, block.loss)};
  if (process.kind == CollisionKind::ionization && of_electrons_) process.sharing = read_sharing(process);
  if (const char* key = product_key_of(process.kind)) read_product(key, process);
  if (frees_electron(process.kind, of_electrons_)) read_freed_electron(process);
  if (of_electrons_) read_scattering(process);
  if (own != nullptr) read_feeds(process);
  return process;
}

void ProcessDefaults::forbid_unread(const Section& table) const {
  for (const char* key : {"ions", "negative_ions", "electrons", "electron_energy", "scattering", "sharing",
                          "opal_energy", "angles"}) {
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

void ProcessDefaults::read_freed_electron(Process& process) {
  if (const Section& table = holder("electrons"); table.has("electrons"))
    process.electrons = read_one_species(table["electrons"], top_, problem_);
  if (const Section& table = holder("electron_energy"); table.has("electron_energy"))
    process.electron_energy = table["electron_energy"].real() / kElementaryCharge;
}

/// An excitation does not inherit the key. Sets of cross sections are fitted to swarms with isotropic
/// excitations.
void ProcessDefaults::read_scattering(Process& process) {
  const bool has_own = own_ != nullptr && own_->has("scattering");
  if (process.kind != CollisionKind::elastic && (process.kind != CollisionKind::excitation || !has_own))
    return;
  const Section& table = holder("scattering");
  process.anisotropic = table.has("scattering") && table["scattering"].choice() == "okhrimovskyy";
}

void ProcessDefaults::read_feeds(Process& process) {
  process.table = own_->path();
  if (!own_->has("feeds")) return own_->forbid({"feed_fraction"}, "there is no 'feeds'");
  process.feeds = read_substances((*own_)["feeds"], top_, problem_);
  if (own_->has("feed_fraction")) process.feed_fraction = (*own_)["feed_fraction"].real();
}

}  // namespace tonks
