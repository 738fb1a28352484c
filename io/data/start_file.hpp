// A StartState as the bytes of a file. The format is CBOR (RFC 8949), with the long arrays as byte strings of
// little-endian doubles. Output folders hold such files, so every release must read the earlier formats.
#pragma once

#include <string>

#include "core/problem/start_state.hpp"

namespace tonks {

inline constexpr const char* kStartFile = "start.cbor";

std::string encode_start(const StartState& state);
/// Throws a runtime_error if the bytes are not a valid state.
StartState decode_start(const std::string& bytes);

}  // namespace tonks
