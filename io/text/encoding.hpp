#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// Decodes UTF-8 or UTF-16, each with or without a byte-order mark, or else Latin-1. The result has no mark.
std::string as_utf8(std::string_view bytes);

}  // namespace tonks
