#pragma once

#include <algorithm>

#include "core/grid/grid.hpp"
#include "core/physics/radial_drift.hpp"
#include "core/problem/species.hpp"

namespace tonks {

/// Moves a particle on a straight line in space. The time may be negative.
inline void fly_freely(const Grid& grid, double time, PhasePoint& phase) {
  const Vec3<double> velocity{{phase[3], phase[4], phase[5]}};
  Vec3<double> path = time * velocity;
  if (grid.is_round()) {
    const RadialDrift<double> flight(phase[0], path, grid.geometry == Geometry::spherical ? 1 : 0);
    path[0] = flight.shift;
    std::ranges::copy(flight.rotated(velocity).component, phase.begin() + 3);
  }
  for (int axis = 0; axis < grid.dimensions; ++axis) phase[axis] += path[axis];
}

}  // namespace tonks
