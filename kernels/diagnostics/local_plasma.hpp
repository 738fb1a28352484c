// The local parameters of a plasma, estimated from a sample of its particles.
#pragma once

#include <span>

#include "core/problem/problem.hpp"

namespace tonks {

struct SampledParticle {
  Index3 cell;
  float per_cell;                 ///< the macro-particles of the species on the nearest node
  std::array<float, 3> velocity;  ///< in cells per push
};

/// The first three members are the values that a tenth of the particles exceed. The Debye length needs a
/// temperature, which is the variance of the velocities in a block of cells.
struct LocalPlasma {
  double plasma_phase = 0;     ///< ωp·dt
  double cell_per_debye = 0;   ///< dx·ωp/v_t
  double cell_per_travel = 0;  ///< dx·ωp/v, where the root-mean-square speed v includes the drift
  double per_cell = 0;         ///< the macro-particles per cell, in the densest block
};

/// `phase_per_particle` is ωp·dt with one macro-particle per cell. The result does not depend on the order of
/// the sample.
LocalPlasma estimate_local_plasma(const Grid& grid, double phase_per_particle,
                                  std::span<const SampledParticle> sample);

}  // namespace tonks
