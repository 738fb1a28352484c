// The precision of a run is chosen at run time. A kernel is a template only if its speed or its rounding
// depends on the precision. The other kernels read and write their arrays through a RealView.
#pragma once

#include <array>

#include "core/base/enum_names.hpp"
#include "core/base/portable.hpp"

namespace tonks {

enum class Precision { float32, float64 };
inline constexpr auto kPrecisionNames =
    std::to_array<Named<Precision>>({{Precision::float32, "single"}, {Precision::float64, "double"}});

constexpr int bytes_of(Precision precision) { return precision == Precision::float32 ? 4 : 8; }

/// An array of floats or of doubles.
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

}  // namespace tonks
