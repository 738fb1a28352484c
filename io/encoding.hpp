#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// Whether `as_utf8` would leave a text as it is.
bool is_plain_utf8(std::string_view text);

/// A text from UTF-8 or UTF-16, each with or without a byte-order mark, or else from Latin-1.
std::string as_utf8(std::string_view text);

}  // namespace tonks
