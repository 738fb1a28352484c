#pragma once

#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/collisions/monte_carlo_collisions.hpp"
#include "kernels/collisions/pairs/pair_collisions.hpp"
#include "kernels/diagnostics/field_history.hpp"
#include "kernels/diagnostics/snapshots.hpp"
#include "kernels/diagnostics/tracks.hpp"
#include "kernels/engine/cycles.hpp"
#include "kernels/engine/run_monitor.hpp"
#include "kernels/engine/stage.hpp"
#include "kernels/fields/field_solver.hpp"
#include "kernels/push/particle_push.hpp"
#include "kernels/resampling/resampling.hpp"
#include "kernels/sources/sources.hpp"

namespace tonks {

/// The one list of the stages.
using Stages = StageSet<FieldSolver, ParticlePush, ParticleBoundaries, EventGrid, GasDensities,
                        MonteCarloCollisions, PairCollisions, Sources, Resampling, FieldHistory, BeamHistory,
                        TrackDiagnostic, Snapshots, RunMonitor, Cycles>;

}  // namespace tonks
