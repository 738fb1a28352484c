#pragma once

#include <set>

#include "io/deck/cross_section_set.hpp"

namespace tonks {

/// Reads the keys of a process from its own table, or else from its [collisions.NAME] table.
class ProcessDefaults {
 public:
  ProcessDefaults(const Section& section, const Section& top, const Problem& problem, bool of_electrons)
      : section_(section), top_(top), problem_(problem), of_electrons_(of_electrons) {}

  /// `own` is the table that defines or modifies the block, or null.
  Process process_of(const Block& block, const Section* own);
  void forbid_unread(const Section& table) const;

 private:
  const Section& holder(const std::string& key);
  EnergySharing read_sharing(const Process& process);
  void read_product(const std::string& key, Process& process);
  void read_freed_electron(Process& process);
  void read_scattering(Process& process);
  void read_feeds(Process& process);

  const Section& section_;
  const Section& top_;
  const Problem& problem_;
  bool of_electrons_;

  const Section* own_ = nullptr;
  std::set<std::string> read_;
};

}  // namespace tonks
