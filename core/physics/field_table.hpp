#pragma once

#include "core/physics/shape.hpp"

namespace tonks {

/// A vector field, tabulated on a lattice that includes both ends of the box, and interpolated multilinearly.
struct FieldTable {
  const void* values = nullptr;
  Index3 parts{};    ///< the number of intervals; 0 along an axis with one point
  Index3 strides{};  ///< 0 along an axis with one point

  FieldTable() = default;
  FieldTable(const void* data, const Extent& lattice) : values(data) {
    for (int axis = 0, stride = 1; axis < 3; stride *= lattice.points[axis++]) {
      parts[axis] = lattice.points[axis] - 1;
      strides[axis] = parts[axis] > 0 ? stride : 0;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool is_uniform() const { return (parts[0] | parts[1] | parts[2]) == 0; }

  template <class V>
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<typename V::Real> at(const typename V::Position& position) const {
    using Linear = Variant<typename V::Real, V::kDimensions, 1>;
    const auto read = [this](int point) { return static_cast<const Vec3<typename V::Real>*>(values)[point]; };
    if (is_uniform()) return read(0);
    const CellPosition<Linear> place = locate<Linear>(position, parts, parts);
    const auto offset = [&](int axis, int j) { return (place.cell[axis] + j) * strides[axis]; };
    return interpolate<Linear>(Weights<Linear>(place.fraction), offset, read, 0);
  }
};

}  // namespace tonks
