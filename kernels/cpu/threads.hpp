#pragma once

#include <functional>

#include "kernels/device.hpp"

namespace tonks::cpu {

/// Less work than this is not worth waking a thread for.
inline constexpr i64 kSmallestRange = 4096;

/// Shares 0 to count − 1 among a CPU device's threads, in ranges that begin at multiples of kSmallestRange.
void for_ranges(Device& device, i64 count, const std::function<void(i64 first, i64 last)>& body);

}  // namespace tonks::cpu
