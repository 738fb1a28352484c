// The table of particle attributes. Storage, copies, the sort, new particles and checkpoints all follow this
// table.
#pragma once

#include <array>

#include "core/base/precision.hpp"

namespace tonks {

/// Each attribute is one column. Its elements have 32 bits in single precision, and 64 bits in double
/// precision.
enum class Attribute { x, y, z, vx, vy, vz, id, id_high, track, weight, weight_rest };
inline constexpr int kAttributeCount = static_cast<int>(Attribute::weight_rest) + 1;

constexpr Attribute position_attribute(int axis) { return static_cast<Attribute>(axis); }
constexpr Attribute velocity_attribute(int axis) {
  return static_cast<Attribute>(static_cast<int>(Attribute::vx) + axis);
}

struct AttributeInfo {
  enum class Type { integer, real };
  /// The species that carry the attribute.
  enum class Carrier {
    all,
    with_y_axis,
    with_z_axis,
    with_ids,
    with_split_ids,
    with_tracks,
    with_weights,
    with_split_weights
  };
  /// `given`: the code that creates the particle sets the value.
  enum class AtBirth { given, zero };

  Attribute attribute;
  const char* name;  ///< the name in a checkpoint
  Type type;
  Carrier carrier;
  AtBirth at_birth;
};

/// The table is a function, so that a GPU can use it too.
constexpr std::array<AttributeInfo, kAttributeCount> attribute_table() {
  using Type = AttributeInfo::Type;
  using Carrier = AttributeInfo::Carrier;
  using AtBirth = AttributeInfo::AtBirth;
  return {{
      // x(n), as unsigned fixed-point fractions of the box.
      {Attribute::x, "x", Type::integer, Carrier::all, AtBirth::given},
      {Attribute::y, "y", Type::integer, Carrier::with_y_axis, AtBirth::given},
      {Attribute::z, "z", Type::integer, Carrier::with_z_axis, AtBirth::given},
      // v(n − ½), or γv in a relativistic run, in the units of Scales.
      {Attribute::vx, "vx", Type::real, Carrier::all, AtBirth::given},
      {Attribute::vy, "vy", Type::real, Carrier::all, AtBirth::given},
      {Attribute::vz, "vz", Type::real, Carrier::all, AtBirth::given},
      // The 64-bit key of the particle's random numbers. In single precision it takes two columns.
      {Attribute::id, "id", Type::integer, Carrier::with_ids, AtBirth::given},
      {Attribute::id_high, "id_high", Type::integer, Carrier::with_split_ids, AtBirth::given},
      // The number of the particle's track, counted from 1. It is 0 for a particle without a track.
      {Attribute::track, "track", Type::real, Carrier::with_tracks, AtBirth::zero},
      // The fixed-point charge of the particle, which is an integer; see Species::weight_bits. In single
      // precision, `weight` is rounded, and `weight_rest` has the difference. The movers read only `weight`.
      {Attribute::weight, "weight", Type::real, Carrier::with_weights, AtBirth::given},
      {Attribute::weight_rest, "weight_rest", Type::integer, Carrier::with_split_weights, AtBirth::given},
  }};
}

/// Calls `visit(info)` for each row of the table. Each `info` is a constant to the compiler.
template <int Index = 0, class Visit>
TONKS_HOST_DEVICE void for_each_attribute(const Visit& visit) {
  if constexpr (Index < kAttributeCount) {
    constexpr AttributeInfo kInfo = attribute_table()[Index];
    static_assert(static_cast<int>(kInfo.attribute) == Index, "the table must be in the order of the enum");
    visit(kInfo);
    for_each_attribute<Index + 1>(visit);
  }
}

/// Selects the attributes that the particles of a species carry.
struct ParticleLayout {
  Precision precision = Precision::float32;
  int dimensions = 1;
  bool ids = false;
  bool tracks = false;
  bool weights = false;

  [[nodiscard]] constexpr bool has(const AttributeInfo& info) const {
    switch (info.carrier) {
      case AttributeInfo::Carrier::all: return true;
      case AttributeInfo::Carrier::with_y_axis: return dimensions > 1;
      case AttributeInfo::Carrier::with_z_axis: return dimensions > 2;
      case AttributeInfo::Carrier::with_ids: return ids;
      case AttributeInfo::Carrier::with_split_ids: return ids && precision == Precision::float32;
      case AttributeInfo::Carrier::with_tracks: return tracks;
      case AttributeInfo::Carrier::with_weights: return weights;
      case AttributeInfo::Carrier::with_split_weights: return weights && precision == Precision::float32;
    }
    return false;
  }

  [[nodiscard]] int columns() const {
    int count = 0;
    for (const AttributeInfo& info : attribute_table()) count += has(info) ? 1 : 0;
    return count;
  }

  /// The bytes of one particle.
  [[nodiscard]] i64 bytes() const { return i64{columns()} * bytes_of(precision); }
};

}  // namespace tonks
