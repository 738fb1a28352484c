// Reproducible summation in fixed point: the sum does not depend on the order of the terms. A term x with |x|
// < 2^e is split into integers nₖ, called limbs:
//   x ≈ Σₖ nₖ·qₖ,   with the quantum qₖ = 2^(e − 50·(k + 1)),   k = 0, 1, 2.
// Each term is rounded to the quantum of the last limb in use. The limbs are then added as integers, which is
// exact.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "core/base/portable.hpp"

namespace tonks {

inline constexpr int kLimbBits = 50;
inline constexpr int kMaxLimbs = 3;

/// The largest number of terms in one PartialSum. More terms could overflow a 64-bit limb.
inline constexpr int kMaxTerms = 4096;

/// The quanta of the limbs, for terms whose magnitude is below 2^exponent.
struct SumRange {
  /// 1.5·2⁵²·qₖ. Adding this number to a term rounds the term to a multiple of qₖ, and leaves nₖ in the low
  /// bits of the result.
  std::array<double, kMaxLimbs> rounder{};

  SumRange() = default;
  explicit SumRange(int exponent) {
    for (int limb = 0; limb < kMaxLimbs; ++limb) {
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

  /// The low (even index) or high (odd index) 32 bits of a limb. Add it to the same digit of a TotalSum.
  [[nodiscard]] TONKS_HOST_DEVICE u64 digit(int index) const {
    const u64 limb = limbs[index / 2];
    return index % 2 == 0 ? limb & 0xffffffffU : static_cast<u64>(static_cast<i64>(limb) >> 32);
  }
};

/// Accumulates the digits of up to 2³¹ partial sums, in any order.
struct TotalSum {
  std::array<u64, 2 * kMaxLimbs> digits;

  /// Propagates the carry from the low digit of each limb to the high digit. The value does not change, and
  /// another 2³¹ partial sums can be added.
  void carry() {
    for (int digit = 0; digit < 2 * kMaxLimbs; digit += 2) {
      digits[digit + 1] += digits[digit] >> 32;
      digits[digit] &= 0xffffffffU;
    }
  }

  [[nodiscard]] TONKS_HOST_DEVICE double value(const SumRange& range) const {
    __extension__ using Wide = __int128;
    double total = 0;
    for (int digit = 2 * kMaxLimbs - 2; digit >= 0; digit -= 2) {
      const Wide limb = Wide{static_cast<i64>(digits[digit + 1])} * (Wide{1} << 32) + digits[digit];
      total += static_cast<double>(limb) * range.quantum(digit / 2);
    }
    return total;
  }
};

}  // namespace tonks
