#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/backend/for_each.hpp"
#include "kernels/backend/summation.hpp"

#ifdef __CUDACC__
#include "kernels/backend/cuda/reduce.cuh"
#endif

namespace tonks {

template <class T>
template <class Term>
void Summation<T>::operator()(const Term& term, T* results, int batches) const {
  const int rows = rows_ * batches;
#ifdef __CUDACC__
  if (device_->is_gpu()) return cuda::sum(*device_, rows, count_, groups_, term, partial_.data(), results);
#endif
  // A thread takes the groups that begin in its range of the terms of all rows.
  const i64 size = std::clamp<i64>(count_, 1, cpu::kSmallestRange);
  cpu::for_ranges(*device_, rows * groups_ * size, [&](i64 first, i64 last) {
    for (i64 group = divide_up(first, size); group < divide_up(last, size); ++group) {
      const auto row = static_cast<int>(group / groups_);
      std::array<T, 4> parts{};  // an addition need not wait for the one before it
      for (i64 i = group % groups_ * size, end = std::min(i + size, count_); i < end; ++i)
        parts[i & 3] = parts[i & 3] + term(row, i);
      partial_.data()[group] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
  });
  for (int row = 0; row < rows; ++row)
    results[row] =
        std::accumulate(partial_.data() + row * groups_, partial_.data() + (row + 1) * groups_, T{});
}

/// The term `body(point, index)` of a sum over the points of an extent, in one row.
template <class Body>
struct TermAtPoint {
  Extent extent;
  Body body;

  TONKS_HOST_DEVICE auto operator()(int /*row*/, i64 i) const {
    return body(extent.point(static_cast<int>(i)), i);
  }
};

}  // namespace tonks
