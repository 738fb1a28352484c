#pragma once

#include "core/problem/output.hpp"
#include "core/problem/species.hpp"
#include "kernels/particles/weight_sum.hpp"

namespace tonks {

/// A histogram's counts in device memory. For a species with its own weights, each bin is a WeightSum.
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

  static i64 words(const HistogramOutput& histogram, const Species& species) {
    return histogram.bins().count() * (species.weighted ? 2 : 1);
  }

  /// Counts a particle whose coordinates are `value(coordinate)`, in SI units. `weight` is its stored weight,
  /// or 0 if the weights are equal.
  template <class Value>
  TONKS_HOST_DEVICE void count(const Value& value, u64 weight) const {
    i64 bin = 0;
    for (int k = axis_count - 1; k >= 0; --k) {
      const HistogramAxis& axis = axes[k];
      const double fraction = (value(axis.coordinate) - axis.low) / (axis.high - axis.low);
      const bool inside = fraction >= 0 && fraction <= 1;
      if (!inside) return;
      bin = bin * axis.bins + std::min(static_cast<int>(fraction * axis.bins), axis.bins - 1);
    }
    const WeightSum term = WeightSum::of(weight);
    atomic_add(counts[weight == 0 ? bin : 2 * bin], weight == 0 ? 1 : term.low);
    if (term.high != 0) atomic_add(counts[2 * bin + 1], term.high);
  }
};

}  // namespace tonks
