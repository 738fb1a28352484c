#pragma once

#include "kernels/boundaries/particle_boundaries.hpp"
#include "kernels/diagnostics/local_plasma.hpp"

namespace tonks {

/// What shows a numerical problem of one species.
struct StabilityCounts {
  u64 unresolved;     ///< the macro-particles on nodes where the species' own ωp·dt is 1 or more
  u64 unstable;       ///< the macro-particles on nodes where the species' own ωp·dt is 2 or more
  u64 most_unstable;  ///< the largest value of `unstable` in the steps since the last count of the density
  u64 absorbed;       ///< by all surfaces since t = 0
  /// Of the present particles, and of all that surfaces have absorbed or re-emitted.
  SpeedExtremes fastest;
};

/// Measures the state between two steps. Each function waits for the device, and returns the values of all
/// ranks together.
class StabilityDiagnostic {
 public:
  StabilityDiagnostic(const RunContext& run, const std::vector<Population>& populations,
                      const ParticleBoundaries& boundaries);

  static i64 bytes(const RunContext& run);
  enum class Part { density, speeds, both };
  /// One element for each species. The speeds need a pass over the particles, and the density only over the
  /// grid.
  std::vector<StabilityCounts> count(Part part);
  /// For a species that has `alive` particles on all ranks, all with valid velocities.
  LocalPlasma local_plasma(int species, i64 alive);

 private:
  RunContext run_;
  const std::vector<Population>& populations_;
  const ParticleBoundaries& boundaries_;
  Buffer<StabilityCounts> counts_;
  Buffer<SampledParticle> sample_;
  Buffer<u64> sample_size_;
};

}  // namespace tonks
