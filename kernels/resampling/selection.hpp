// Selects the particles that are merged or split.
#pragma once

#include "kernels/push/population.hpp"

namespace tonks {

/// A stored weight that depends on the radius: scale·(base + slope·f)^power, at the fraction f of the radial
/// axis.
struct WeightProfile {
  double scale = 1;
  double base = 1;
  double slope = 0;
  bool squared = false;

  /// The weights that the loading gives to a species, times `level`. Radial weights are evaluated `offset`
  /// cells further out. Other weights count as uniform.
  static WeightProfile of(const Population& population, double level, double offset);

  template <class Real>
  [[nodiscard]] TONKS_HOST_DEVICE Real at(Real fraction) const {
    const Real r = static_cast<Real>(base) + static_cast<Real>(slope) * fraction;
    return static_cast<Real>(scale) * (squared ? r * r : r);
  }
};

/// The random numbers of one pass. They depend only on the id of a particle.
struct PassRandoms {
  u64 key;

  /// `which` selects one of several independent numbers.
  [[nodiscard]] TONKS_HOST_DEVICE u64 word(u64 id, int which) const { return mix(mix(id ^ key) + which); }
  /// In (0, 1).
  [[nodiscard]] TONKS_HOST_DEVICE double uniform(u64 id, int which) const {
    return (static_cast<double>(static_cast<i64>(word(id, which) >> 12)) + 0.5) * 0x1p-52;
  }
};

/// The list into which a kernel selects particles.
struct SelectionList {
  u32* indices;
  u64* size;

  /// A tracked particle is never merged or split, so that its track stays a true orbit.
  [[nodiscard]] TONKS_HOST_DEVICE static bool admits(const ParticleView& particles, i64 i) {
    return particles.alive(i) &&
           (!particles.has(Attribute::track) || particles.word(Attribute::track, i) == 0);
  }
  TONKS_HOST_DEVICE void add(i64 i) const { indices[atomic_add(*size, 1)] = static_cast<u32>(i); }
};

/// Some particles of this rank. The list is in TileOrder::scratch, so a change of the capacity destroys it.
class Selection {
 public:
  explicit Selection(Device& device) : device_(device), counters_(device, 3) {}

  enum class Side { lighter, heavier };

  /// Selects each particle that is lighter or heavier than `limit` with the given probability. A particle
  /// that is too heavy to merge, or too light to split, is left out. Waits for the device.
  void select(const Population& population, Side side, const WeightProfile& limit, double probability,
              PassRandoms randoms);

  /// For a selection by another kernel: call `begin` before the kernel, and `end` after it.
  SelectionList begin(const Population& population);
  void end() { size_ = static_cast<i64>(counters_.download()[1]); }

  /// A word of device memory with the given value, for a kernel that uses the list.
  u64* counter(u64 value) {
    device_.fill(counters_.data() + 2, 1, value);
    return counters_.data() + 2;
  }

  [[nodiscard]] const u32* indices() const { return indices_; }
  [[nodiscard]] i64 size() const { return size_; }

 private:
  Device& device_;
  Buffer<u64> counters_;  ///< the slots of the species, the size of the list, and `counter`
  u32* indices_ = nullptr;
  i64 size_ = 0;
};

}  // namespace tonks
