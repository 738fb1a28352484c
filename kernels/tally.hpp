// The sums over a species' velocities that the history needs.
#pragma once

#include "core/exact_sum.hpp"
#include "core/vec.hpp"

namespace tonks {

/// Σvx, Σvy, Σvz and Σv², in that order. In a relativistic run, Σγv and Σ2(γ − 1)c².
inline constexpr int kTallySums = 4;

struct Tally {
  std::array<TotalSum, kTallySums> sums;
  u64 count;
  u64 faults;  ///< not 0 if a speed was out of range, or no number

  /// Tallies are added word by word.
  static constexpr int kDigits = 2 * kMostLimbs;
  static constexpr int kWords = kTallySums * kDigits + 2;
  TONKS_HOST_DEVICE u64& word(int index) {
    return index + 1 == kWords   ? faults
           : index + 2 == kWords ? count
                                 : sums[index / kDigits].digits[index % kDigits];
  }
};

struct TallyRange {
  std::array<SumRange, 2> ranges;
  double largest_square = 0;

  TallyRange() = default;
  /// For speeds below 2^exponent.
  explicit TallyRange(int exponent)
      : ranges{SumRange(exponent), SumRange(2 * exponent)}, largest_square(std::ldexp(1, 2 * exponent)) {}

  [[nodiscard]] TONKS_HOST_DEVICE const SumRange& of(int sum) const { return ranges[sum / 3]; }
};

/// One thread's part of a Tally, for at most kMostTerms particles.
template <class Real>
struct PartialTally {
  static constexpr int kLimbs = sizeof(Real) == 4 ? 2 : 3;

  std::array<PartialSum<kLimbs>, kTallySums> sums{};
  int count = 0;
  int faults = 0;

  /// Leaves `count` to the caller.
  TONKS_HOST_DEVICE void add(const Vec3<Real>& velocity, Real square, const TallyRange& range) {
    TONKS_UNROLL
    for (int sum = 0; sum < kTallySums; ++sum) sums[sum].add(sum < 3 ? velocity[sum] : square, range.of(sum));
    faults |= dot(velocity, velocity) < static_cast<Real>(range.largest_square) ? 0 : 1;
  }
};

}  // namespace tonks
