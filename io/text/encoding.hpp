#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// Converts to UTF-8 from UTF-8 or UTF-16, each with or without a byte-order mark, or else from Latin-1. The
/// result has no byte-order mark.
std::string as_utf8(std::string_view bytes);

/// Replaces the no-break space and the other spaces of Unicode by a plain space. Removes spaces of zero
/// width. Such characters come with text that is copied from a web page or a PDF file.
std::string with_plain_spaces(std::string text);

}  // namespace tonks
