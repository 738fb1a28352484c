// The points at which the surfaces of the objects cross the edges of the grid, and what follows from them.
#pragma once

#include "core/grid/embedded_boundary.hpp"
#include "core/grid/object_shapes.hpp"

namespace tonks {

/// Whether a node is inside an object that is only this one node thick.
bool is_on_sheet(const Grid& grid, const EmbeddedBoundary& boundary, const Index3& node);

/// Sets `skin`, `charge_transfer` and `layer`. The other members of the boundary must be complete.
/// `shape` is the order of the particle shape.
void describe_surfaces(const Shapes& shapes, int shape, EmbeddedBoundary& boundary);

}  // namespace tonks
