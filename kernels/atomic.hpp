#pragma once

#include <atomic>

#include "core/portable.hpp"

namespace tonks {

/// Returns the value from before.
TONKS_HOST_DEVICE u64 atomic_add(u64& target, u64 value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

}  // namespace tonks
