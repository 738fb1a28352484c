// Where formulas are sampled.
#pragma once

#include <vector>

#include "core/formula.hpp"
#include "core/grid.hpp"

namespace tonks {

/// The grid's cells, each split into equal parts as finely as `budget` parts in all allow, but at
/// least one part to a cell. An axis along which none of the formulas varies is a single part.
Extent refine(const Grid& grid, const std::vector<const Formula*>& formulas, i64 budget);

/// The parts over which a density is taken to be uniform, both to count particles and to place them.
Extent density_lattice(const Grid& grid, const Formula& density);

/// The middle of a part, at t = 0. A jump of a formula at the face of a cell is never sampled.
Event midpoint(const Grid& grid, const Extent& lattice, int index);

}  // namespace tonks
