#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// The macro-particles of one species that show a numerical problem.
struct StabilityCounts {
  u64 broken;      ///< with a velocity that is NaN
  u64 runaway;     ///< faster than the range of the velocity sums
  u64 near_light;  ///< faster than 0.5 c in a Newtonian run
  u64 unresolved;  ///< on nodes where the species' own ωp·dt is 1 or more
  u64 unstable;    ///< on nodes where the species' own ωp·dt is 2 or more
};

/// Returns the counts of every species, summed over all ranks. Call it between two steps. `scratch` has one
/// element for each species. Waits for the device.
std::vector<StabilityCounts> count_stability(const RunContext& run,
                                             const std::vector<Population>& populations,
                                             Buffer<StabilityCounts>& scratch);

}  // namespace tonks
