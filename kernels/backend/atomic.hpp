#pragma once

#include <atomic>

#include "core/base/portable.hpp"

namespace tonks {

/// Returns the value of `target` before the addition.
TONKS_HOST_DEVICE u64 atomic_add(u64& target, u64 value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Raises `target` to `value`. Most calls only read, because few values are a new maximum.
TONKS_HOST_DEVICE void atomic_max(u64& target, u64 value) {
#ifdef __CUDA_ARCH__
  if (value > target) atomicMax(reinterpret_cast<unsigned long long*>(&target), value);
#else
  const std::atomic_ref own(target);
  for (u64 seen = own.load(std::memory_order_relaxed);
       value > seen && !own.compare_exchange_weak(seen, value);) {
  }
#endif
}

/// Adds 1. Atomic operations on one address run in series. So the threads of a warp that have the same target
/// combine their additions into one operation.
TONKS_HOST_DEVICE void atomic_count(u64& target) {
#ifdef __CUDA_ARCH__
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&target));
  if (threadIdx.x % 32 + 1 == __ffs(peers)) atomic_add(target, __popc(peers));
#else
  atomic_add(target, 1);
#endif
}

/// Combines the `values` of the threads of a warp that have the same target, like `atomic_count`. Returns
/// true in the one thread that must add the result.
template <class... Words>
TONKS_HOST_DEVICE bool combine_in_warp([[maybe_unused]] const void* target,
                                       [[maybe_unused]] Words&... values) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(target));
  const auto part = [&](u64 value, int shift) {
    return u64{__reduce_add_sync(peers, static_cast<u32>(value >> shift) & 0x3fffff)} << shift;
  };
  if (__popc(peers) > 1) ((values = part(values, 0) + part(values, 22) + part(values, 44)), ...);
  return threadIdx.x % 32 + 1 == __ffs(peers);
#else
  return true;
#endif
}

}  // namespace tonks
