// The sums of energy for cycles.csv. They are integers, so they do not depend on the order of the events.
#pragma once

#include <cmath>

#include "kernels/backend/atomic.hpp"

namespace tonks {

/// Adds to one EnergyFlow of a species. Unlike `add_square`, it never waits for the result of an atomic
/// addition, so it suits the persistent kernel. Its two words hold 2⁴⁰ events, which is enough for one
/// period.
struct EnergyMeter {
  static constexpr int kLowBits = 24;

  u64* words = nullptr;  ///< null without cycles.csv
  double quanta_per_square = 0;

  [[nodiscard]] TONKS_HOST_DEVICE bool is_on() const { return words != nullptr; }

  /// `square` is v² in the units of Scales. A `weight` of 0 stands for equal weights.
  [[nodiscard]] TONKS_HOST_DEVICE i64 quanta(double square, u64 weight) const {
    const double all =
        square * quanta_per_square * (weight != 0 ? static_cast<double>(static_cast<i64>(weight)) : 1);
    return std::abs(all) < 0x1p58 ? static_cast<i64>(std::rint(all)) : 0;
  }

  /// `combines` suits a kernel in which many threads of a warp add to one meter.
  TONKS_HOST_DEVICE void add_quanta(i64 amount, bool combines = true) const {
    u64 low = amount & ((1 << kLowBits) - 1);
    u64 high = amount >> kLowBits;
    if (combines && !combine_in_warp(words, low, high)) return;
    atomic_add(words[0], low);
    if (high != 0) atomic_add(words[1], high);
  }

  TONKS_HOST_DEVICE void add(double square, u64 weight, bool combines = true) const {
    if (is_on()) add_quanta(quanta(square, weight), combines);
  }

  /// The sum, in quanta.
  static double value(const u64* words) {
    __extension__ using Wide = __int128;
    return static_cast<double>(Wide{static_cast<i64>(words[1])} * (1 << kLowBits) + words[0]);
  }
};

}  // namespace tonks
