#pragma once

#include <vector>

#include "io/data/lxcat.hpp"
#include "io/deck/parts.hpp"

namespace tonks {

/// The blocks of a [collisions.NAME]'s `cross_sections` that are for its species and its gas. None after an
/// error.
std::vector<Block> read_cross_section_set(const Section& section, const Problem& problem,
                                          Collisions& collisions);

/// The energy in eV up to which a [collisions.NAME]'s formulas are tabulated.
double read_max_energy(const Section& section);

bool is_builtin(const Section& section);

}  // namespace tonks
