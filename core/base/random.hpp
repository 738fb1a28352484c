// Counter-based random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011). A random number is a
// function of the seed, the species, the purpose, the particle id and the step. It does not depend on the
// order in which the numbers are drawn.
#pragma once

#include <array>
#include <string_view>

#include "core/base/hash.hpp"
#include "core/base/portable.hpp"

namespace tonks {

TONKS_HOST_DEVICE std::array<u32, 4> philox(std::array<u32, 4> counter, u64 key) {
  auto low = static_cast<u32>(key);
  auto high = static_cast<u32>(key >> 32);
  TONKS_UNROLL
  for (int round = 0; round < 10; ++round) {
    const u64 first = u64{0xD2511F53} * counter[0];
    const u64 second = u64{0xCD9E8D57} * counter[2];
    counter = {static_cast<u32>(second >> 32) ^ counter[1] ^ low, static_cast<u32>(second),
               static_cast<u32>(first >> 32) ^ counter[3] ^ high, static_cast<u32>(first)};
    low += 0x9E3779B9;
    high += 0xBB67AE85;
  }
  return counter;
}

/// The purpose is part of the key of a stream, so these values must never change.
enum class Purpose : u64 {
  load = 1,
  quiet_shift = 2,
  impact = 3,
  birth = 4,
  collision = 5,
  resample = 6,
  shuffle = 7,
  coulomb = 8,
  reaction = 9,
  addition = 10
};

class RandomStream {
 public:
  RandomStream(u64 seed, std::string_view species, Purpose purpose)
      : key_(mix(mix(seed) ^ static_cast<u64>(purpose))) {
    for (const char letter : species) key_ = mix(key_ ^ static_cast<unsigned char>(letter));
  }

  /// Six random 64-bit words for one id and one step.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<u64, 6> words(u64 id, u64 step = 0) const {
    std::array<u64, 6> result{};
    for (u32 word = 0; word < 6; word += 2) {
      const auto bits = block(id, step, word);
      result[word] = u64{bits[0]} << 32 | bits[1];
      result[word + 1] = u64{bits[2]} << 32 | bits[3];
    }
    return result;
  }

  /// Four uniform random numbers in (0, 1), of 32 bits each. For one id and one step, `part` = 0 to 7 selects
  /// one of eight independent sets.
  [[nodiscard]] TONKS_HOST_DEVICE std::array<double, 4> uniforms(u64 id, u64 step, u32 part) const {
    const auto bits = block(id, step, part);
    const auto uniform = [&](int k) { return (bits[k] + 0.5) * 0x1p-32; };
    return {uniform(0), uniform(1), uniform(2), uniform(3)};
  }

  /// One random word for a step, common to all ids.
  [[nodiscard]] TONKS_HOST_DEVICE u64 word_of_step(u64 step) const { return mix(key_ ^ mix(step)); }

 private:
  [[nodiscard]] TONKS_HOST_DEVICE std::array<u32, 4> block(u64 id, u64 step, u32 part) const {
    return philox({static_cast<u32>(id), static_cast<u32>(id >> 32), static_cast<u32>(step),
                   static_cast<u32>(step >> 32) << 3 | part},
                  key_);
  }

  u64 key_;
};

/// Maps the high 48 bits of a word to the open interval (0, 1).
TONKS_HOST_DEVICE double to_uniform(u64 word) {
  return (static_cast<double>(static_cast<i64>(word >> 16)) + 0.5) * 0x1p-48;
}

}  // namespace tonks
