#pragma once

#include "core/base/portable.hpp"

namespace tonks {

/// The items of a numbered sequence that belong to one rank. The distribution is cyclic (round robin). So the
/// particles of each rank are an unbiased sample of the plasma, also after losses to walls and collisions.
struct Partition {
  i64 first;
  i64 stride;
  i64 count;

  /// The share of a rank of `total` items, if `dealt` items were distributed before them.
  TONKS_HOST_DEVICE static Partition of_rank(int rank, int ranks, i64 total, i64 dealt) {
    const i64 first = (rank + ranks - dealt % ranks) % ranks;
    return {first, ranks, (total + ranks - 1 - first) / ranks};
  }

  /// The global number of this rank's kth item.
  TONKS_HOST_DEVICE i64 operator[](i64 k) const { return first + k * stride; }
  /// The inverse of operator[]. Returns −1 for an item of another rank.
  [[nodiscard]] TONKS_HOST_DEVICE i64 local_index(i64 number) const {
    return number % stride == first ? number / stride : -1;
  }
};

}  // namespace tonks
