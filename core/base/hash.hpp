#pragma once

#include <string_view>

#include "core/base/portable.hpp"

namespace tonks {

/// The mixing function of SplitMix64 (Steele, Lea and Flood 2014). It is a bijection of 64-bit words in which
/// each input bit affects every output bit.
TONKS_HOST_DEVICE u64 mix(u64 word) {
  word += 0x9e3779b97f4a7c15U;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31);
}

/// The hash of a text. Checkpoints store this hash, so it must be the same in every release.
inline u64 fingerprint_of(std::string_view text) {
  u64 hash = 0;
  for (const unsigned char letter : text) hash = mix(hash ^ letter);
  return hash;
}

/// A bijection of 32-bit words in which each input bit affects the high output bits. The compiler can
/// vectorise it. The constants come from MurmurHash3 (Appleby).
TONKS_HOST_DEVICE u32 mix32(u32 word) {
  word *= 0x85ebca6bU;
  return (word ^ (word >> 15)) * 0xc2b2ae35U;
}

}  // namespace tonks
