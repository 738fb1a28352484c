// A position is an unsigned fixed-point fraction of the box. Its resolution, one count, is the same
// everywhere. Integer overflow implements the periodic boundary.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "core/base/portable.hpp"

namespace tonks {

template <class Real>
using Fraction = std::conditional_t<std::is_same_v<Real, float>, u32, u64>;

/// The length of the box in counts: 2³² or 2⁶⁴.
template <class Real>
inline constexpr Real kCountsPerBox = std::is_same_v<Real, float> ? Real{0x1p32} : Real{0x1p64};

/// ⌊count × fraction⌋.
TONKS_HOST_DEVICE u32 multiply_high(u32 count, u32 fraction) {
#ifdef __CUDA_ARCH__
  return __umulhi(count, fraction);
#else
  return static_cast<u32>(u64{count} * fraction >> 32);
#endif
}

TONKS_HOST_DEVICE u64 multiply_high(u64 count, u64 fraction) {
#ifdef __CUDA_ARCH__
  return __umul64hi(count, fraction);
#else
  __extension__ using Wide = unsigned __int128;
  return static_cast<u64>(Wide{count} * fraction >> 64);
#endif
}

/// ⌊cells × position⌋. Uses only products of 32-bit numbers, which every SIMD unit has.
template <class Word>
TONKS_HOST_DEVICE int cell_of(int cells, Word position) {
  const auto count = static_cast<u32>(cells);
  if constexpr (std::is_same_v<Word, u32>) {
    return static_cast<int>(multiply_high(count, position));
  } else {
    return static_cast<int>((count * (position >> 32) + (count * (position & 0xffffffffU) >> 32)) >> 32);
  }
}

/// Converts a fixed-point fraction to a number in [0, 1). Writes the bits into the mantissa of 1, and
/// subtracts 1.
template <class Real>
TONKS_HOST_DEVICE Real to_real(Fraction<Real> fraction) {
  constexpr int kDropped = 8 * sizeof(Real) - (std::numeric_limits<Real>::digits - 1);
  return std::bit_cast<Real>(std::bit_cast<Fraction<Real>>(Real{1}) | fraction >> kDropped) - Real{1};
}

/// Rounds a displacement to an integer number of counts, modulo the box. Whole box lengths are subtracted
/// first, because a conversion that overflows gives different values on a CPU and on a GPU.
template <class Real>
TONKS_HOST_DEVICE Fraction<Real> to_displacement(Real counts) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return static_cast<u32>(__float2ll_rn(counts));
#endif
  constexpr Real kHalf = kCountsPerBox<Real> / 2;
  const Real folded = std::rint(counts - kCountsPerBox<Real> * std::rint(counts * (1 / kCountsPerBox<Real>)));
  return static_cast<std::make_signed_t<Fraction<Real>>>(folded < kHalf ? folded : -kHalf);
}

}  // namespace tonks
