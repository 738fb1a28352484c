#pragma once

#include <functional>

#include "kernels/backend/device.hpp"

namespace tonks::cpu {

/// For fewer elements than this, starting a thread costs more time than it saves.
inline constexpr i64 kSmallestRange = 4096;

/// Distributes the indices 0 to count − 1 among the threads of a CPU device. Each range begins at a multiple
/// of kSmallestRange.
void for_ranges(Device& device, i64 count, const std::function<void(i64 first, i64 last)>& body);

InstructionSet instruction_set(const Device& device);

#ifdef __x86_64__
template <class Loop>
[[gnu::flatten, gnu::target("avx2,fma,bmi")]] void loop_with_avx2(const Loop& loop, i64 first, i64 last) {
  loop(first, last);
}
#endif

/// Like `for_ranges`, but also compiles the loop for AVX2 and FMA, and uses that version if the CPU supports
/// it.
template <class Loop>
void for_ranges_avx2(Device& device, i64 count, const Loop& loop) {
#ifdef __x86_64__
  if (instruction_set(device) >= InstructionSet::avx2)
    return for_ranges(device, count, [&loop](i64 first, i64 last) { loop_with_avx2(loop, first, last); });
#endif
  for_ranges(device, count, loop);
}

}  // namespace tonks::cpu
