#pragma once

#include "core/problem/output.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// A histogram's counts in device memory.
struct Bins {
  std::array<HistogramAxis, 3> axes{};
  int axis_count;
  int surface;
  u64* counts;

  Bins(const HistogramOutput& histogram, u64* data)
      : axis_count(static_cast<int>(histogram.axes.size())), surface(histogram.surface), counts(data) {
    std::copy(histogram.axes.begin(), histogram.axes.end(), axes.begin());
  }
  Bins() = default;

  /// Counts a particle whose coordinates are `value(coordinate)`, in SI units.
  template <class Value>
  TONKS_HOST_DEVICE void count(const Value& value) const {
    i64 bin = 0;
    for (int k = axis_count - 1; k >= 0; --k) {
      const HistogramAxis& axis = axes[k];
      const double fraction = (value(axis.coordinate) - axis.low) / (axis.high - axis.low);
      const bool inside = fraction >= 0 && fraction <= 1;
      if (!inside) return;
      bin = bin * axis.bins + std::min(static_cast<int>(fraction * axis.bins), axis.bins - 1);
    }
    atomic_add(counts[bin], 1);
  }
};

}  // namespace tonks
