#pragma once

#include <bit>

#include "core/base/hash.hpp"
#include "core/grid/level_set.hpp"
#include "core/physics/position.hpp"
#include "kernels/particles/attributes.hpp"

namespace tonks {

/// A removed particle leaves a dead slot until the next sort. In a dead slot, all bits of vx are set. This
/// pattern is a NaN that arithmetic on numbers never produces.
template <class Real>
TONKS_HOST_DEVICE bool is_dead(Real vx) {
  return std::bit_cast<Fraction<Real>>(vx) == ~Fraction<Real>{0};
}

/// The particles of one species in device memory, as a structure of arrays.
struct ParticleView {
  std::array<void*, kAttributeCount> columns{};  ///< null for an attribute that the species lacks
  i64 count = 0;                                 ///< dead slots included
  int dimensions = 0;
  Precision precision = Precision::float32;

  /// The view of the columns of a layout. `column(k)` is the address of the kth column that the layout has.
  template <class Column>
  TONKS_HOST_DEVICE static ParticleView of(const ParticleLayout& layout, i64 count, const Column& column) {
    ParticleView view{.count = count, .dimensions = layout.dimensions, .precision = layout.precision};
    int k = 0;
    for_each_attribute([&](const AttributeInfo& info) {
      if (layout.has(info)) view.columns[static_cast<int>(info.attribute)] = column(k++);
    });
    return view;
  }

  [[nodiscard]] TONKS_HOST_DEVICE void* column(Attribute attribute) const {
    return columns[static_cast<int>(attribute)];
  }
  [[nodiscard]] TONKS_HOST_DEVICE bool has(Attribute attribute) const { return column(attribute) != nullptr; }

  /// The view of `size` particles, starting at index `first`.
  [[nodiscard]] TONKS_HOST_DEVICE ParticleView part(i64 first, i64 size) const {
    ParticleView view = *this;
    for (void*& one : view.columns) {
      if (one != nullptr) one = static_cast<char*>(one) + first * bytes_of(precision);
    }
    view.count = size;
    return view;
  }

  /// The bits of an attribute.
  [[nodiscard]] TONKS_HOST_DEVICE u64 word(Attribute attribute, i64 i) const {
    if (precision == Precision::float32) return static_cast<const u32*>(column(attribute))[i];
    return static_cast<const u64*>(column(attribute))[i];
  }

  TONKS_HOST_DEVICE void set_word(Attribute attribute, i64 i, u64 word) const {
    if (precision == Precision::float32) {
      static_cast<u32*>(column(attribute))[i] = static_cast<u32>(word);
    } else {
      static_cast<u64*>(column(attribute))[i] = word;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE RealView real(Attribute attribute) const {
    return {column(attribute), precision};
  }
  [[nodiscard]] TONKS_HOST_DEVICE RealView velocity(int axis) const { return real(velocity_attribute(axis)); }
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> velocity_of(i64 i) const {
    return make_vec<3>([&](int axis) { return velocity(axis)[i]; });
  }
  TONKS_HOST_DEVICE void set_velocity(i64 i, const Vec3<double>& value) const {
    for (int axis = 0; axis < 3; ++axis) velocity(axis).set(i, value[axis]);
  }

  /// Copies particle `k` of another view into slot `i`, with all the attributes that both views have.
  TONKS_HOST_DEVICE void copy_from(i64 i, const ParticleView& other, i64 k) const {
    for_each_attribute([&](const AttributeInfo& info) {
      if (has(info.attribute) && other.has(info.attribute))
        set_word(info.attribute, i, other.word(info.attribute, k));
    });
  }

  /// Initialises a new particle: sets its id, and sets the AtBirth::zero attributes to 0.
  TONKS_HOST_DEVICE void initialize(i64 i, u64 id) const {
    if (has(Attribute::id)) set_word(Attribute::id, i, id);
    if (has(Attribute::id_high)) set_word(Attribute::id_high, i, id >> 32);
    for_each_attribute([&](const AttributeInfo& info) {
      if (info.at_birth == AttributeInfo::AtBirth::zero && has(info.attribute))
        set_word(info.attribute, i, 0);
    });
  }

  [[nodiscard]] TONKS_HOST_DEVICE u64 id(i64 i) const {
    if (!has(Attribute::id)) return 0;
    if (precision == Precision::float64) return word(Attribute::id, i);
    return word(Attribute::id_high, i) << 32 | word(Attribute::id, i);
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool has_weights() const { return has(Attribute::weight); }

  /// The exact weight of a particle of a species that has weights.
  [[nodiscard]] TONKS_HOST_DEVICE u64 weight(i64 i) const {
    const auto rounded = static_cast<i64>(real(Attribute::weight)[i]);
    if (precision == Precision::float64) return rounded;
    return rounded + static_cast<const std::int32_t*>(column(Attribute::weight_rest))[i];
  }

  [[nodiscard]] TONKS_HOST_DEVICE u64 weight_or_zero(i64 i) const { return has_weights() ? weight(i) : 0; }

  TONKS_HOST_DEVICE void set_weight(i64 i, u64 weight) const {
    const auto exact = static_cast<double>(static_cast<i64>(weight));
    real(Attribute::weight).set(i, exact);
    if (precision == Precision::float32)
      set_word(Attribute::weight_rest, i, weight - static_cast<i64>(static_cast<float>(exact)));
  }

  /// The position in units of 2⁻⁶⁴ of the box.
  [[nodiscard]] TONKS_HOST_DEVICE u64 position(int axis, i64 i) const {
    const u64 stored = word(position_attribute(axis), i);
    return precision == Precision::float32 ? stored << 32 : stored;
  }

  /// The cell that contains a particle.
  [[nodiscard]] TONKS_HOST_DEVICE Index3 cell(const Index3& cells, i64 i) const {
    Index3 at{};
    TONKS_UNROLL_ON_GPU
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions)
        at[axis] = static_cast<int>(multiply_high(static_cast<u64>(cells[axis]), position(axis, i)));
    }
    return at;
  }

  /// The position as a fraction of the box, in [0, 1).
  [[nodiscard]] TONKS_HOST_DEVICE double fraction(int axis, i64 i) const {
    return static_cast<double>(static_cast<i64>(position(axis, i) >> 11)) * 0x1p-53;
  }

  /// `fraction` is in [0, 1]. On a periodic axis, 1 is the same position as 0. On a bounded axis, 1 becomes
  /// the last representable position before the wall.
  TONKS_HOST_DEVICE void set_fraction(int axis, i64 i, double fraction, bool bounded) const {
    const bool single = precision == Precision::float32;
    if (bounded) fraction = std::min(std::max(fraction, 0.0), single ? 1 - 0x1p-32 : 1 - 0x1p-53);
    const u64 position = static_cast<u64>(fraction * 0x1p63) << 1;
    set_word(position_attribute(axis), i, single ? (position + (u64{1} << 31)) >> 32 : position);
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool alive(i64 i) const {
    if (precision == Precision::float32) return !is_dead(static_cast<const float*>(column(Attribute::vx))[i]);
    return !is_dead(static_cast<const double*>(column(Attribute::vx))[i]);
  }

  /// Marks the slot as dead.
  TONKS_HOST_DEVICE void remove(i64 i) const {
    if (precision == Precision::float32) {
      static_cast<float*>(column(Attribute::vx))[i] = std::bit_cast<float>(~u32{0});
    } else {
      static_cast<double*>(column(Attribute::vx))[i] = std::bit_cast<double>(~u64{0});
    }
  }

  /// A hash of all bits of a particle's position, velocity and weight. +0 and −0 give the same hash.
  [[nodiscard]] TONKS_HOST_DEVICE u64 hash(i64 i) const {
    u64 result = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions) result = mix(result ^ position(axis, i));
      result = mix(result ^ std::bit_cast<u64>(velocity(axis)[i] + 0.0));
    }
    return has_weights() ? mix(result ^ weight(i)) : result;
  }
};

/// Rounds a weight to the integer that a particle stores.
TONKS_HOST_DEVICE u64 stored_weight(double weight) { return static_cast<i64>(std::max(weight + 0.5, 1.0)); }

TONKS_HOST_DEVICE Point point_of(const ParticleView& particles, const Grid& grid, i64 i) {
  return make_vec<3>(
      [&](int axis) { return axis < grid.dimensions ? particles.fraction(axis, i) * grid.cells[axis] : 0; });
}

}  // namespace tonks
