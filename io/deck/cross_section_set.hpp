#pragma once

#include <vector>

#include "io/data/lxcat.hpp"
#include "io/deck/parts.hpp"

namespace tonks {

struct CrossSectionSet {
  std::vector<Block> blocks;
  std::string source;  ///< the path of the file, for messages
};

/// Reads the key `cross_sections` of a [collisions.NAME] table, and returns the blocks for its species and
/// its gas. Returns no blocks after an error.
CrossSectionSet read_cross_section_set(const Section& section, const Problem& problem,
                                       Collisions& collisions);

/// The energy in eV up to which the formulas of a [collisions.NAME] table are tabulated.
double read_max_energy(const Section& section);

bool is_builtin(const Section& section);

}  // namespace tonks
