#pragma once

#include "core/problem.hpp"
#include "kernels/buffer.hpp"
#include "kernels/dynamics.hpp"
#include "kernels/particles.hpp"
#include "kernels/sort.hpp"
#include "kernels/tally.hpp"

namespace tonks {

Method method_of(const Problem& problem);

/// A species on a device: its particles, and the charge that they put on the grid.
struct Population {
  /// The particles have no values until they are loaded. `field` is the array that they will feel.
  Population(Device& owner, const Problem& problem, const Species& description, const void* field);

  /// The bytes that a species takes on a device.
  static i64 bytes(const Device& device, const Problem& problem, const Species& species);

  Device& device;
  const Species& species;
  Particles particles;
  Buffer<u64> charge;
  Dynamics dynamics;
  TileOrder order;
  TallyRange tally_range;
  double density_per_share;  ///< in m⁻³
};

}  // namespace tonks
