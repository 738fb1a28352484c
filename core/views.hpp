// Views of device arrays. They choose the precision at run time, so that only the kernels whose speed
// or bits depend on it need to be templates.
#pragma once

#include <array>
#include <bit>

#include "core/hash.hpp"
#include "core/physics/position.hpp"
#include "core/problem.hpp"

namespace tonks {

struct RealView {
  void* data = nullptr;
  Precision precision = Precision::float64;

  TONKS_HOST_DEVICE double operator[](i64 i) const {
    if (precision == Precision::float32) return static_cast<const float*>(data)[i];
    return static_cast<const double*>(data)[i];
  }

  [[nodiscard]] TONKS_HOST_DEVICE RealView from(i64 first) const {
    return {static_cast<char*>(data) + first * bytes_of(precision), precision};
  }

  TONKS_HOST_DEVICE void set(i64 i, double value) const {
    if (precision == Precision::float32) {
      static_cast<float*>(data)[i] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[i] = value;
    }
  }
};

/// An absorbed particle leaves a hole until the next sort: all the bits of its vx are set, which no
/// arithmetic on numbers gives.
template <class Real>
TONKS_HOST_DEVICE bool is_hole(Real vx) {
  return std::bit_cast<Fraction<Real>>(vx) == ~Fraction<Real>{0};
}

template <class Real>
TONKS_HOST_DEVICE Real hole() {
  return std::bit_cast<Real>(~Fraction<Real>{0});
}

/// Particles as a structure of arrays. Positions are unsigned fractions of the box.
struct ParticleView {
  std::array<void*, 3> positions{};
  std::array<void*, 3> velocities{};  ///< γv in a relativistic run
  void* marks = nullptr;       ///< reals: the number of a particle's track from 1, or 0. Null if none has one
  std::array<void*, 2> ids{};  ///< in single precision the two halves; null if the species needs none
  i64 count = 0;               ///< holes included
  int dimensions = 0;
  Precision precision = Precision::float32;

  /// `size` particles from `first` on.
  [[nodiscard]] TONKS_HOST_DEVICE ParticleView part(i64 first, i64 size) const {
    ParticleView view = *this;
    const auto shift = [&](void*& column) {
      if (column != nullptr) column = static_cast<char*>(column) + first * bytes_of(precision);
    };
    for (void*& column : view.positions) shift(column);
    for (void*& column : view.velocities) shift(column);
    for (void*& column : view.ids) shift(column);
    shift(view.marks);
    view.count = size;
    return view;
  }

  /// In units of 2⁻⁶⁴ of the box.
  [[nodiscard]] TONKS_HOST_DEVICE u64 position(int axis, i64 i) const {
    if (precision == Precision::float32) return u64{static_cast<const u32*>(positions[axis])[i]} << 32;
    return static_cast<const u64*>(positions[axis])[i];
  }

  /// In [0, 1).
  [[nodiscard]] TONKS_HOST_DEVICE double fraction(int axis, i64 i) const {
    return static_cast<double>(static_cast<i64>(position(axis, i) >> 11)) * 0x1p-53;
  }

  /// Takes [0, 1]. The two ends of a periodic axis are the same place, and a wall is just out of reach.
  TONKS_HOST_DEVICE void set_fraction(int axis, i64 i, double fraction, bool bounded) const {
    const bool single = precision == Precision::float32;
    if (bounded) fraction = std::min(std::max(fraction, 0.0), single ? 1 - 0x1p-32 : 1 - 0x1p-53);
    const u64 position = static_cast<u64>(fraction * 0x1p63) << 1;
    set_word(positions[axis], i, single ? (position + (u64{1} << 31)) >> 32 : position);
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool alive(i64 i) const {
    if (precision == Precision::float32) return !is_hole(static_cast<const float*>(velocities[0])[i]);
    return !is_hole(static_cast<const double*>(velocities[0])[i]);
  }
  TONKS_HOST_DEVICE void remove(i64 i) const {
    if (precision == Precision::float32) {
      static_cast<float*>(velocities[0])[i] = hole<float>();
    } else {
      static_cast<double*>(velocities[0])[i] = hole<double>();
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE u64 id(i64 i) const {
    if (ids[0] == nullptr) return 0;
    if (precision == Precision::float64) return static_cast<const u64*>(ids[0])[i];
    return u64{static_cast<const u32*>(ids[1])[i]} << 32 | static_cast<const u32*>(ids[0])[i];
  }
  TONKS_HOST_DEVICE void set_id(i64 i, u64 id) const {
    if (ids[0] != nullptr) set_word(ids[0], i, id);
    if (ids[1] != nullptr) set_word(ids[1], i, id >> 32);
  }

  TONKS_HOST_DEVICE void set_word(void* column, i64 i, u64 word) const {
    if (precision == Precision::float32) {
      static_cast<u32*>(column)[i] = static_cast<u32>(word);
    } else {
      static_cast<u64*>(column)[i] = word;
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
