#pragma once

#include "core/base/portable.hpp"

namespace tonks {

/// The things of a numbered row that fall to one rank. They are dealt out like cards, so that each rank's
/// particles are a fair sample of the plasma, and stay one whatever walls and collisions take.
struct Partition {
  i64 first;
  i64 stride;
  i64 count;

  /// The number of the rank's kth thing.
  TONKS_HOST_DEVICE i64 operator[](i64 k) const { return first + k * stride; }
  /// The reverse, or −1 for another rank's thing.
  [[nodiscard]] TONKS_HOST_DEVICE i64 local_index(i64 number) const {
    return number % stride == first ? number / stride : -1;
  }
};

}  // namespace tonks
