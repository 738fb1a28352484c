#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// Converts to UTF-8 from UTF-8 or UTF-16, each with or without a byte-order mark, or else from Latin-1. The
/// result has no byte-order mark.
std::string as_utf8(std::string_view bytes);

}  // namespace tonks
