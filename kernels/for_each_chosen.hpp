#pragma once

#include <bit>

#include "kernels/for_each.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/choose.cuh"
#endif

namespace tonks {

/// Calls `body(i)` for each i that passes `test(i)`, where the test is quick, few pass, and the body is
/// long. The tests of a batch come first, so that they vectorise, and the bodies then fill a GPU's warps.
template <class Test, class Body>
void for_each_chosen(Device& device, i64 count, const Test& test, const Body& body) {
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each_chosen(device, count, test, body);
#endif
  cpu::for_ranges_widely(device, count, [&](i64 first, i64 last) {
    constexpr int kBatch = 1024;
    const Test own = test;
    for (; first < last; first += kBatch) {
      const auto size = static_cast<int>(std::min<i64>(kBatch, last - first));
      std::array<std::uint8_t, kBatch> passed{};
      for (int k = 0; k < size; ++k) passed[k] = own(first + k) ? 1 : 0;
      for (int group = 0; group < size; group += 64) {
        u64 bits = 0;
        for (int k = 0; k < 64; k += 8) {
          u64 bytes = 0;
          __builtin_memcpy(&bytes, &passed[group + k], sizeof bytes);
          static_assert(std::endian::native == std::endian::little);
          bits |= (bytes * 0x0102040810204080U >> 56)
                  << k;  // the product gathers eight bytes' bits in its top one
        }
        for (; bits != 0; bits &= bits - 1) body(first + group + std::countr_zero(bits));
      }
    }
  });
}

}  // namespace tonks
