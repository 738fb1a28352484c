// The sums over the velocities of a species, which the history needs.
//
// These are exact sums (core/base/exact_sum.hpp). Each term is rounded to a fixed-point number, and the
// fixed-point numbers are added as integers. So a sum does not depend on the order of the particles, or on
// the number of threads or ranks.
#pragma once

#include "core/base/exact_sum.hpp"
#include "core/base/vec.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/parallel/communicator.hpp"

namespace tonks {

/// Σvx, Σvy, Σvz and Σv², in this order, of v(n) in the units of Scales. In a relativistic run, the sums are
/// Σγv and Σ2(γ − 1)c². If the particles have their own weights, each term is multiplied by the stored
/// weight.
inline constexpr int kVelocitySums = 4;

struct VelocitySums {
  std::array<TotalSum, kVelocitySums> sums;
  u64 count;
  u64 faults;  ///< not 0 if a speed was out of range or NaN

  /// Two VelocitySums are added word by word.
  static constexpr int kDigits = 2 * kMaxLimbs;
  static constexpr int kWords = kVelocitySums * kDigits + 2;
  TONKS_HOST_DEVICE u64& word(int index) {
    return index + 1 == kWords   ? faults
           : index + 2 == kWords ? count
                                 : sums[index / kDigits].digits[index % kDigits];
  }
};

struct VelocitySumRange {
  std::array<SumRange, 2> ranges;
  double largest_square = 0;

  VelocitySumRange() = default;
  /// For speeds below 2^exponent, and weights below 2^weight_bits.
  VelocitySumRange(int exponent, int weight_bits)
      : ranges{SumRange(exponent + weight_bits), SumRange(2 * exponent + weight_bits)},
        largest_square(std::ldexp(1, 2 * exponent)) {}

  [[nodiscard]] TONKS_HOST_DEVICE const SumRange& of(int sum) const { return ranges[sum / 3]; }
};

/// One thread's part of a VelocitySums, for at most kMaxTerms particles.
template <class Real>
struct PartialVelocitySums {
  static constexpr int kLimbs = sizeof(Real) == 4 ? 2 : 3;

  std::array<PartialSum<kLimbs>, kVelocitySums> sums{};
  int count = 0;
  int faults = 0;

  /// The caller must increase `count`.
  TONKS_HOST_DEVICE void add(const Vec3<Real>& velocity, Real square, const VelocitySumRange& range,
                             double weight = 1) {
    TONKS_UNROLL
    for (int sum = 0; sum < kVelocitySums; ++sum)
      sums[sum].add(weight * (sum < 3 ? velocity[sum] : square), range.of(sum));
    faults |= dot(velocity, velocity) < static_cast<Real>(range.largest_square) ? 0 : 1;
  }
};

/// Adds one particle, with atomics. The tuned movers add whole PartialVelocitySums instead.
template <class Real>
TONKS_OUT_OF_LINE void add_particle(VelocitySums& total, Vec3<Real> velocity, Real square, Real weight,
                                    VelocitySumRange range) {
  PartialVelocitySums<Real> one;
  one.add(velocity, square, range, weight);
  for (int sum = 0; sum < kVelocitySums; ++sum) {
    for (int k = 0; k < 2 * one.kLimbs; ++k) atomic_add(total.sums[sum].digits[k], one.sums[sum].digit(k));
  }
  atomic_add(total.count, 1);
  atomic_add(total.faults, one.faults);
}

inline void sum_over_ranks(Communicator& ranks, std::vector<VelocitySums>& all) {
  for (VelocitySums& one : all) {
    for (TotalSum& sum : one.sums) sum.carry();
  }
  ranks.sum(all);
}

}  // namespace tonks
