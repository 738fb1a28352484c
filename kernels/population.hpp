#pragma once

#include "core/problem.hpp"
#include "kernels/buffer.hpp"
#include "kernels/dynamics.hpp"
#include "kernels/felt_fields.hpp"
#include "kernels/particles.hpp"
#include "kernels/sort.hpp"
#include "kernels/tally.hpp"

namespace tonks {

Method method_of(const Problem& problem);

/// A species on a device: its particles, and the charge that they put on the grid.
struct Population {
  /// The particles have no values until they are loaded. `field` is the solver's E.
  Population(Device& owner, const Problem& problem, const Species& description, const void* field);

  /// The bytes that a species takes on a device.
  static i64 bytes(const Device& device, const Problem& problem, const Species& species);

  Device& device;
  const Species& species;
  Particles particles;
  Buffer<u64> charge;
  FeltFields fields;
  Dynamics dynamics;
  TileOrder order;
  TallyRange tally_range;
  double density_per_share;  ///< in m⁻³

  /// The last tally that was taken without a move. It holds until the next move.
  Buffer<Tally> resting_tally;
  mutable bool resting_tally_holds = false;
};

}  // namespace tonks
