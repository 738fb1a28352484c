#pragma once

#include <algorithm>

namespace tonks {

/// The worst resolution that the run monitor has seen, over all species. A value is 0 if it was never
/// measured.
struct WorstValues {
  double plasma_phase = 0;           ///< ωp·dt, which a tenth of a species exceeds
  double cell_per_debye = 0;         ///< dx/λD, which a tenth of the electrons exceed
  double cells_per_push = 0;         ///< of the fastest particle
  double collision_probability = 0;  ///< in one push, as the mean over a species

  void include(const WorstValues& other) {
    plasma_phase = std::max(plasma_phase, other.plasma_phase);
    cell_per_debye = std::max(cell_per_debye, other.cell_per_debye);
    cells_per_push = std::max(cells_per_push, other.cells_per_push);
    collision_probability = std::max(collision_probability, other.collision_probability);
  }
};

}  // namespace tonks
