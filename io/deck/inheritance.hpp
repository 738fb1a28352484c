#pragma once

#include <set>

#include "io/deck/cross_section_set.hpp"

namespace tonks {

/// Reads the keys that a process takes from its own table, or else from its [collisions.NAME].
class Inheritance {
 public:
  Inheritance(const Section& section, const Section& top, const Problem& problem,
              const Collisions& collisions)
      : section_(section), top_(top), problem_(problem), collisions_(collisions) {}

  /// `own` is the table that makes or changes the block, or null.
  Process process_of(const Block& block, const Section* own);
  void forbid_unread(const Section& table) const;

 private:
  const Section& holder(const std::string& key);
  Sharing read_sharing(const Process& process);
  /// The product's charge is `sign` times that of the species that collides.
  int read_product(const std::string& key, const Process& process, int sign);

  const Section& section_;
  const Section& top_;
  const Problem& problem_;
  const Collisions& collisions_;
  const Section* own_ = nullptr;
  std::set<std::string> read_;
};

}  // namespace tonks
