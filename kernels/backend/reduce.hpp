#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/backend/for_each.hpp"

#ifdef __CUDACC__
#include "kernels/backend/cuda/reduce.cuh"
#endif

namespace tonks {

/// Writes the sum of `term(i)` to device memory. The grouping of the terms depends only on `count`. So the
/// result is bitwise identical in every run and for any number of threads.
template <class T, class Term>
void sum(Device& device, i64 count, const Term& term, T* result) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::sum(device, count, term, result);
#endif
  constexpr i64 kGroup = cpu::kSmallestRange;
  std::vector<T> partial(divide_up(count, kGroup));
  cpu::for_ranges(device, count, [&](i64 first, i64 last) {
    for (; first < last; first += kGroup) {
      T group{};
      for (i64 i = first; i < std::min(first + kGroup, last); ++i) group = group + term(i);
      partial[first / kGroup] = group;
    }
  });
  *result = std::accumulate(partial.begin(), partial.end(), T{});
}

}  // namespace tonks
