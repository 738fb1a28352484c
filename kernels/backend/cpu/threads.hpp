#pragma once

#include <functional>

#include "kernels/backend/device.hpp"

namespace tonks::cpu {

/// Less work than this is not worth waking a thread for.
inline constexpr i64 kSmallestRange = 4096;

/// Shares 0 to count − 1 among a CPU device's threads, in ranges that begin at multiples of kSmallestRange.
void for_ranges(Device& device, i64 count, const std::function<void(i64 first, i64 last)>& body);

InstructionSet instruction_set(const Device& device);

#ifdef __x86_64__
template <class Loop>
[[gnu::flatten, gnu::target("avx2,fma,bmi")]] void loop_with_avx2(const Loop& loop, i64 first, i64 last) {
  loop(first, last);
}
#endif

/// `for_ranges` for a loop that is worth compiling a second time, with vectors and fused products.
template <class Loop>
void for_ranges_widely(Device& device, i64 count, const Loop& loop) {
#ifdef __x86_64__
  if (instruction_set(device) >= InstructionSet::avx2)
    return for_ranges(device, count, [&loop](i64 first, i64 last) { loop_with_avx2(loop, first, last); });
#endif
  for_ranges(device, count, loop);
}

}  // namespace tonks::cpu
