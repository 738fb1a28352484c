#pragma once

#include "core/base/vec.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// An exact sum of up to 2⁴⁴ stored weights, low + high·2²⁰. Its words are added separately, also over the
/// ranks.
struct WeightSum {
  static constexpr int kLowBits = 20;

  u64 low;
  u64 high;

  TONKS_HOST_DEVICE static WeightSum of(u64 weight) {
    return {weight & ((u64{1} << kLowBits) - 1), weight >> kLowBits};
  }

  /// Adds with atomics.
  TONKS_HOST_DEVICE void add(u64 weight) {
    WeightSum term = of(weight);
    if (!combine_in_warp(this, term.low, term.high)) return;
    atomic_add(low, term.low);
    atomic_add(high, term.high);
  }

  /// The result does not depend on how the sum is divided between the words.
  [[nodiscard]] TONKS_HOST_DEVICE double value() const {
    const auto top = static_cast<i64>(high) + (static_cast<i64>(low) >> kLowBits);
    return static_cast<double>(top) * (1 << kLowBits) + static_cast<double>(static_cast<int>(of(low).low));
  }
};

TONKS_HOST_DEVICE WeightSum operator+(const WeightSum& a, const WeightSum& b) {
  return {a.low + b.low, a.high + b.high};
}
TONKS_HOST_DEVICE WeightSum operator-(const WeightSum& a, const WeightSum& b) {
  return {a.low - b.low, a.high - b.high};
}

/// The sums in an array of words, which has two words for each sum.
inline WeightSum* as_weight_sums(u64* words) { return reinterpret_cast<WeightSum*>(words); }

}  // namespace tonks
