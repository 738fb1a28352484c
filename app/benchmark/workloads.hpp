// The plasmas of the benchmark, each with a test of its physics.
#pragma once

#include "app/benchmark/bench.hpp"

namespace tonks {

/// The plasma of inputs/thermal2d.toml or thermal3d.toml, with `cells` cells along each axis.
Workload thermal_workload(int dimensions, int cells, int steps);
/// The plasma of `thermal_workload` in r-z, with radial weights.
Workload round_workload(int cells, int steps);
/// A 2D plasma with 90 % of the particles in 1 % of the cells, where immobile ions confine them.
Workload clustered_workload(int cells, int steps);
/// A 2D plasma that drifts by half a cell per step.
Workload beam_workload(int cells, int steps);
/// A 2D plasma with a magnetic field, two walls, and collisions with argon.
Workload discharge_workload(int cells, int steps);
/// The 2D plasma of `thermal_workload`, with Coulomb collisions in every step and the local logarithm.
Workload coulomb_workload(int cells, int steps);
/// Case 1 of Turner's benchmark. Throws MissingData if its data files are not found.
Workload turner_workload();

}  // namespace tonks
