// Exact sums of the energies of single events, which many threads add.
#pragma once

#include "core/base/exact_sum.hpp"
#include "kernels/backend/atomic.hpp"

namespace tonks {

/// A run can have more events than the 2³¹ terms that a TotalSum allows. So an overflow of the low digit k is
/// carried into the high digit.
TONKS_HOST_DEVICE void add_digits(TotalSum& sum, int k, u64 low, u64 high) {
  const bool overflows = atomic_add(sum.digits[k], low) > ~low;
  atomic_add(sum.digits[k + 1], high + (overflows ? u64{1} << 32 : 0));
}

/// Adds v² times a stored weight. A `weight` of 0 stands for equal weights.
template <int Limbs = kMaxLimbs>
TONKS_HOST_DEVICE void add_square(TotalSum& sum, double square, u64 weight, const SumRange& range) {
  PartialSum<Limbs> term;
  term.add(weight != 0 ? static_cast<double>(static_cast<i64>(weight)) * square : square, range);
  TONKS_UNROLL
  for (int k = 0; k < 2 * Limbs; k += 2) {
    u64 low = term.digit(k);
    u64 high = term.digit(k + 1);
    if (combine_in_warp(&sum, low, high)) add_digits(sum, k, low, high);
  }
}

}  // namespace tonks
