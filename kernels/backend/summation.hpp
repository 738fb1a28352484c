#pragma once

#include <algorithm>

#include "kernels/backend/buffer.hpp"
#include "kernels/backend/cpu/threads.hpp"

namespace tonks {

/// Sums of floating-point terms, with their work space. The grouping of the terms depends only on the sizes.
/// So the results are bitwise identical in every run and for any number of threads.
template <class T>
class Summation {
 public:
  Summation() = default;
  /// For `rows` sums of `count` terms each, in up to `batches` batches. The batches do not affect the
  /// grouping.
  Summation(Device& device, i64 count, int rows = 1, int batches = 1)
      : device_(&device),
        count_(count),
        rows_(rows),
        groups_(device.is_gpu()
                    ? std::clamp<i64>(divide_up(count, count * rows > 1 << 16 ? 1024 : 256), 1, 1024)
                    : divide_up(count, cpu::kSmallestRange)),
        partial_(device, groups_ * rows * batches) {}

  /// Sets `results[row]`, in device memory, to the sum of `term(row, i)`. The rows of the batches are
  /// numbered consecutively. It is defined in reduce.hpp.
  template <class Term>
  void operator()(const Term& term, T* results, int batches = 1) const;

 private:
  Device* device_ = nullptr;
  i64 count_ = 0;
  int rows_ = 0;
  i64 groups_ = 0;
  Buffer<T> partial_;
};

}  // namespace tonks
