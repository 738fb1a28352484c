#pragma once

#include "kernels/particles/energy_sum.hpp"
#include "kernels/particles/weight_sum.hpp"

namespace tonks {

/// The exchange of macro-particles and energy between one species and one surface, since t = 0.
struct SurfaceTally {
  u64 absorbed;
  u64 emitted;
  u64 absorbed_when;  ///< the sum of Population::pushes over all absorptions
  TotalSum square;    ///< the net energy that the surface has received, as Σv² in the range of VelocitySums

  TONKS_HOST_DEVICE void add(const SurfaceTally& other) {
    atomic_add(absorbed, other.absorbed);
    atomic_add(emitted, other.emitted);
    atomic_add(absorbed_when, other.absorbed_when);
    for (int k = 0; k < 4; k += 2) add_digits(square, k, other.square.digits[k], other.square.digits[k + 1]);
  }

  [[nodiscard]] bool is_empty() const {
    return absorbed + emitted == 0 && square.digits == TotalSum{}.digits;
  }

  /// Propagates the carries, so that a sum over the ranks cannot overflow.
  void carry() { square.carry(); }
};

/// The stored weights of the particles that a SurfaceTally counts, for a species with its own weights.
struct WeightTally {
  WeightSum absorbed;
  WeightSum emitted;
};

/// What the surfaces have absorbed of one species, minus what they have emitted, in units of Species::weight.
struct NetAbsorption {
  const SurfaceTally* tallies;
  const WeightTally* weights;  ///< null if the weights are equal
  double weight_unit;

  TONKS_HOST_DEVICE double operator()(int surface) const {
    if (weights != nullptr)
      return weight_unit * (weights[surface].absorbed - weights[surface].emitted).value();
    return static_cast<double>(static_cast<i64>(tallies[surface].absorbed - tallies[surface].emitted));
  }
};

}  // namespace tonks
