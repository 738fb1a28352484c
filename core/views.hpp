// Views of device arrays. They choose the precision at run time, so that only the kernels whose speed
// or bits depend on it need to be templates.
#pragma once

#include <array>
#include <bit>

#include "core/hash.hpp"
#include "core/problem.hpp"

namespace tonks {

struct RealView {
  void* data = nullptr;
  Precision precision = Precision::float64;

  TONKS_HOST_DEVICE double operator[](i64 i) const {
    if (precision == Precision::float32) return static_cast<const float*>(data)[i];
    return static_cast<const double*>(data)[i];
  }

  TONKS_HOST_DEVICE void set(i64 i, double value) const {
    if (precision == Precision::float32) {
      static_cast<float*>(data)[i] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[i] = value;
    }
  }
};

/// Particles as a structure of arrays. Positions are unsigned fractions of the box.
struct ParticleView {
  std::array<void*, 3> positions{};
  std::array<void*, 3> velocities{};  ///< γv in a relativistic run
  void* marks = nullptr;  ///< reals: the number of a particle's track from 1, or 0. Null if none has one
  i64 count = 0;
  int dimensions = 0;
  Precision precision = Precision::float32;

  /// In units of 2⁻⁶⁴ of the box.
  [[nodiscard]] TONKS_HOST_DEVICE u64 position(int axis, i64 i) const {
    if (precision == Precision::float32) return u64{static_cast<const u32*>(positions[axis])[i]} << 32;
    return static_cast<const u64*>(positions[axis])[i];
  }

  /// In [0, 1).
  [[nodiscard]] TONKS_HOST_DEVICE double fraction(int axis, i64 i) const {
    return static_cast<double>(static_cast<i64>(position(axis, i) >> 11)) * 0x1p-53;
  }

  /// Takes [0, 1], whose two ends are the same place.
  TONKS_HOST_DEVICE void set_fraction(int axis, i64 i, double fraction) const {
    const u64 position = static_cast<u64>(fraction * 0x1p63) << 1;
    if (precision == Precision::float32) {
      static_cast<u32*>(positions[axis])[i] = static_cast<u32>((position + (u64{1} << 31)) >> 32);
    } else {
      static_cast<u64*>(positions[axis])[i] = position;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE RealView velocity(int axis) const { return {velocities[axis], precision}; }

  /// A hash of all the bits of a particle. The two zeros count as one.
  [[nodiscard]] TONKS_HOST_DEVICE u64 hash(i64 i) const {
    u64 result = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions) result = mix(result ^ position(axis, i));
      result = mix(result ^ std::bit_cast<u64>(velocity(axis)[i] + 0.0));
    }
    return result;
  }
};

}  // namespace tonks
