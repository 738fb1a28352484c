#pragma once

#include "core/physics/poisson.hpp"
#include "core/problem.hpp"
#include "kernels/buffer.hpp"
#include "kernels/dynamics.hpp"
#include "kernels/felt_fields.hpp"
#include "kernels/particles.hpp"
#include "kernels/sort.hpp"
#include "kernels/tally.hpp"

namespace tonks {

Method method_of(const Problem& problem);

/// What has passed between a species and a surface since the start, in macro-particles.
struct Account {
  u64 absorbed;
  u64 emitted;
  u64 absorbed_when;  ///< the sum of Population::moves at each absorption
  TotalSum square;    ///< the net energy that the surface took, as a Tally counts it

  /// A run can have more impacts than a TotalSum takes terms, so a low digit that overflows carries.
  TONKS_HOST_DEVICE void add_digits(int k, u64 low, u64 high) {
    const bool carry = atomic_add(square.digits[k], low) > ~low;
    atomic_add(square.digits[k + 1], high + (carry ? u64{1} << 32 : 0));
  }

  TONKS_HOST_DEVICE void add(const Account& other) {
    atomic_add(absorbed, other.absorbed);
    atomic_add(emitted, other.emitted);
    atomic_add(absorbed_when, other.absorbed_when);
    for (int k = 0; k < 4; k += 2) add_digits(k, other.square.digits[k], other.square.digits[k + 1]);
  }
};

/// A species on a device: this rank's share of its particles, and the charge and the books of them all. See
/// Pool.
struct Population {
  /// The particles have no values until they are loaded. `field` is the solver's E.
  Population(Device& owner, const Problem& problem, const Species& description, const void* field,
             const MaterialView& materials = {});

  /// The bytes that a species takes on a device.
  static i64 bytes(const Device& device, const Problem& problem, const Species& species);

  /// Makes room for so many more particles. Throws if there is none.
  void reserve(i64 count);
  /// Adds particles, and returns the index of the first. They have the values that reserved room was given.
  i64 add(i64 count);

  /// Saves or restores the state of `step`; see Archive.
  void keep(Archive& archive, const Problem& problem, i64 step);

  struct Census {
    i64 alive;
    i64 moved;  ///< particles times the moves that they have made
  };
  /// Waits for the device, if there are surfaces.
  [[nodiscard]] Census census() const;

  Device& device;
  const Species& species;
  Particles particles;
  Buffer<u64> charge;
  FeltFields fields;
  LevelView shapes;
  Dynamics dynamics;
  TileOrder order;
  TallyRange tally_range;
  double density_per_share;  ///< in m⁻³

  i64 created = 0;  ///< since the start
  i64 lost = 0;     ///< to collisions
  i64 moves = 0;
  i64 entered_moves = 0;     ///< the sum, over the moves, of the particles that had come and were not lost
  Buffer<Account> accounts;  ///< for each surface
  Buffer<u64> stuck;         ///< see ChargeSource
  Buffer<u64> leavers;       ///< the number of those of the last move
  /// For each histogram of the problem that counts this species' impacts, those since its last file.
  std::vector<Buffer<u64>> impacts;

  /// The last tally that was taken without a move. It holds until the next move.
  Buffer<Tally> resting_tally;
  mutable bool resting_tally_holds = false;
};

}  // namespace tonks
