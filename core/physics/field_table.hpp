#pragma once

#include "core/physics/shape.hpp"

namespace tonks {

/// A vector field, tabulated on a lattice that includes both ends of the box, and interpolated multilinearly.
struct FieldTable {
  const void* values = nullptr;  ///< three components for each point, and one more number at the end
  Index3 parts{};                ///< the number of intervals; 0 along an axis with one point
  Index3 strides{};              ///< 0 along an axis with one point
  int components = 0;            ///< bit k is set unless component k is 0 everywhere
  int only_axis = -1;            ///< the axis along which the field varies, if there is exactly one

  FieldTable() = default;
  FieldTable(const void* data, const Extent& lattice, int nonzero) : values(data), components(nonzero) {
    for (int axis = 0, stride = 1; axis < 3; stride *= lattice.points[axis++]) {
      parts[axis] = lattice.points[axis] - 1;
      strides[axis] = parts[axis] > 0 ? stride : 0;
      if (parts[axis] > 0 && lattice.points[axis] == lattice.count()) only_axis = axis;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool is_uniform() const { return (parts[0] | parts[1] | parts[2]) == 0; }

  /// `Possible` is a mask of the components that may differ from 0. Only these are read.
  template <class V, int Possible = 7>
  [[nodiscard]] TONKS_HOST_DEVICE Vec3<typename V::Real> at(const typename V::Position& position) const {
    using Real = typename V::Real;
    const auto* numbers = static_cast<const Real*>(values);
    const auto each = [&](const auto& value) {
      return make_vec<3>([&](int k) {
        return (Possible >> k & 1) != 0 && (Possible == 1 << k || (components >> k & 1) != 0) ? value(k)
                                                                                              : Real{0};
      });
    };
    if (components == 0) return {};
    if (only_axis >= 0) {
      using Line = Variant<Real, 1, 1>;
      auto own = position[0];
      TONKS_UNROLL
      for (int axis = 1; axis < V::kDimensions; ++axis) own = only_axis == axis ? position[axis] : own;
      const CellPosition<Line> place = locate<Line>({{own}}, {parts[0] | parts[1] | parts[2], 0, 0}, {});
      const Real* first = numbers + 3 * place.cell[0];
      return each([&](int k) {
        return interpolate<Line>(
            Weights<Line>(place.fraction), [](int /*axis*/, int j) { return 3 * j; },
            [&](int at) { return first[at]; }, k);
      });
    }
    if (V::kDimensions == 1 || is_uniform()) return each([&](int k) { return numbers[k]; });
    using Linear = Variant<Real, V::kDimensions, 1>;
    const CellPosition<Linear> place = locate<Linear>(position, parts, parts);
    const auto offset = [&](int axis, int j) { return (place.cell[axis] + j) * strides[axis]; };
    const auto read = [&](int point) {
      return make_vec<3>(
          [&](int k) { return (Possible >> k & 1) != 0 ? numbers[3 * i64{point} + k] : Real{0}; });
    };
    return interpolate<Linear>(Weights<Linear>(place.fraction), offset, read, 0);
  }
};

}  // namespace tonks
