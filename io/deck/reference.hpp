// The deck reference, from the schema.
#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// For a terminal: the keys that start with `prefix`. Throws a UsageError if none does.
std::string reference_text(std::string_view prefix);

/// The manual's page, docs/keys.md.
std::string reference_markdown();

}  // namespace tonks
