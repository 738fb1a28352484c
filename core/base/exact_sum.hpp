// Sums of real numbers that do not depend on the order of their terms. Each term is rounded to a
// fixed grid, far finer than its own precision, and the rest is integer arithmetic.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

inline constexpr int kLimbBits = 50;
inline constexpr int kMostLimbs = 3;

/// A partial sum takes this many terms at most.
inline constexpr int kMostTerms = 4096;

/// The grids of the limbs for terms smaller than 2^exponent.
struct SumRange {
  /// Adding one of these to a term rounds it to that limb's grid, and leaves the count in the low bits.
  std::array<double, kMostLimbs> rounder{};

  SumRange() = default;
  explicit SumRange(int exponent) {
    for (int limb = 0; limb < kMostLimbs; ++limb) {
      rounder[limb] = std::ldexp(1.5, 52 + exponent - kLimbBits * (limb + 1));
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE double quantum(int limb) const { return rounder[limb] / 1.5 * 0x1p-52; }
};

template <int Limbs>
struct PartialSum {
  std::array<u64, Limbs> limbs{};  ///< two's complement

  TONKS_HOST_DEVICE void add(double term, const SumRange& range) {
    TONKS_UNROLL
    for (int limb = 0; limb < Limbs; ++limb) {
      const double rounded = term + range.rounder[limb];
      limbs[limb] += std::bit_cast<u64>(rounded) - std::bit_cast<u64>(range.rounder[limb]);
      term -= rounded - range.rounder[limb];
    }
  }

  /// Half a limb, for adding to the same digit of a TotalSum.
  [[nodiscard]] TONKS_HOST_DEVICE u64 digit(int index) const {
    const u64 limb = limbs[index / 2];
    return index % 2 == 0 ? limb & 0xffffffffU : static_cast<u64>(static_cast<i64>(limb) >> 32);
  }
};

/// Takes the digits of up to 2³¹ partial sums, in any order.
struct TotalSum {
  std::array<u64, 2 * kMostLimbs> digits;

  /// Makes room for as many again, and keeps the value.
  void carry() {
    for (int digit = 0; digit < 2 * kMostLimbs; digit += 2) {
      digits[digit + 1] += digits[digit] >> 32;
      digits[digit] &= 0xffffffffU;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE double value(const SumRange& range) const {
    __extension__ using Wide = __int128;
    double total = 0;
    for (int digit = 2 * kMostLimbs - 2; digit >= 0; digit -= 2) {
      const Wide limb = Wide{static_cast<i64>(digits[digit + 1])} * (Wide{1} << 32) + digits[digit];
      total += static_cast<double>(limb) * range.quantum(digit / 2);
    }
    return total;
  }
};

}  // namespace tonks
