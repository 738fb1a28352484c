// The plasmas of the benchmark, each with a test of its physics.
#pragma once

#include "app/benchmark/bench.hpp"

namespace tonks {

/// That of inputs/thermal2d.toml or thermal3d.toml, with so many cells along each axis.
Workload thermal_workload(int dimensions, int cells, int steps);
/// With 90 % of the particles in 1 % of the cells, where immobile ions hold them.
Workload clustered_workload(int cells, int steps);
/// Drifting by half a cell a step.
Workload beam_workload(int cells, int steps);
/// With a magnetic field, two walls, and argon.
Workload discharge_workload(int cells, int steps);
/// Throws MissingData.
Workload turner_workload();

}  // namespace tonks
