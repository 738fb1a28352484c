#pragma once

#include <bit>
#include <cstring>

#include "kernels/backend/for_each.hpp"

#ifdef __CUDACC__
#include "kernels/backend/cuda/for_each_chosen.cuh"
#endif

namespace tonks {

/// Calls `body(i)` for each i for which `test(i)` is true. Use it if the test is fast and rarely true, and
/// the body is slow. All tests of a batch run first. So the tests vectorise, and the bodies fill the warps of
/// a GPU. A CPU calls `body.prefetch(i)` some time before `body(i)`. For `count` and `most`, see
/// `for_each_counted`.
template <class Test, class Body>
void for_each_chosen(Device& device, const u64* count, [[maybe_unused]] i64 most, const Test& test,
                     const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each_chosen(device, count, most, test, body);
#endif
  cpu::for_ranges_avx2(device, static_cast<i64>(*count), [&](i64 first, i64 last) {
    constexpr int kBatch = 4096;
    const Test own = test;
    std::array<std::uint8_t, kBatch> passed;
    std::array<std::uint16_t, kBatch + 2> chosen;
    for (; first < last; first += kBatch) {
      const auto size = static_cast<int>(std::min<i64>(kBatch, last - first));
      for (int k = 0; k < size; ++k) passed[k] = own(first + k) ? 1 : 0;
      std::fill(passed.begin() + size, passed.begin() + round_up(size, 64), 0);
      int found = 0;
      for (int group = 0; group < size; group += 64) {
        // Bit 8j + k is for element 8k + j.
        static_assert(std::endian::native == std::endian::little);
        std::array<u64, 8> words;
        std::memcpy(words.data(), &passed[group], sizeof words);
        u64 bits = 0;
        for (int k = 0; k < 8; ++k) bits |= words[k] << k;
        do {
          // Always takes two bits, even if fewer are set, so that the branch is predictable.
          for (int k = 0; k < 2; ++k, bits &= bits - 1) {
            const int bit = std::countr_zero(bits | u64{1} << 63);
            chosen[found] = static_cast<std::uint16_t>(group + bit % 8 * 8 + bit / 8);
            found += bits != 0 ? 1 : 0;
          }
        } while (bits != 0);
      }
      constexpr int kAhead = 4;  // a processor drops prefetches if too many arrive at once
      for (int k = -kAhead; k < found; ++k) {
        if (k + kAhead < found) body.prefetch(first + chosen[k + kAhead]);
        if (k >= 0) body(first + chosen[k]);
      }
    }
  });
}

}  // namespace tonks
