// Counter-based random numbers: a number depends on what it is for, never on who drew before.
#pragma once

#include <array>
#include <string_view>

#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

#include "core/hash.hpp"
#include "core/portable.hpp"

namespace tonks {

/// Part of every stream's key, so the values are fixed for good.
enum class Purpose : u64 { load = 1, quiet_shift = 2, impact = 3, birth = 4 };

class RandomStream {
 public:
  RandomStream(u64 seed, std::string_view species, Purpose purpose)
      : key_(mix(mix(seed) ^ static_cast<u64>(purpose))) {
    for (const char letter : species) key_ = mix(key_ ^ static_cast<unsigned char>(letter));
  }

  /// The six 64-bit words that belong to an id at a step.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<u64, 6> words(u64 id, u64 step = 0) const {
    std::array<u64, 6> result{};
    const r123::Philox4x32::key_type key{{static_cast<u32>(key_), static_cast<u32>(key_ >> 32)}};
    for (u32 word = 0; word < 6; word += 2) {
      const auto bits =
          r123::Philox4x32{}({{static_cast<u32>(id), static_cast<u32>(id >> 32), static_cast<u32>(step),
                               static_cast<u32>(step >> 32) << 3 | word}},
                             key);
      result[word] = u64{bits.v[0]} << 32 | bits.v[1];
      result[word + 1] = u64{bits.v[2]} << 32 | bits.v[3];
    }
    return result;
  }

 private:
  u64 key_;
};

/// A word as a number strictly between 0 and 1.
TONKS_HOST_DEVICE double to_uniform(u64 word) {
  return (static_cast<double>(static_cast<i64>(word >> 16)) + 0.5) * 0x1p-48;
}

}  // namespace tonks
