// The reference of the deck keys, generated from the schema.
#pragma once

#include <string>
#include <string_view>

namespace tonks {

/// The keys that start with `prefix`, formatted for a terminal. Throws a UsageError if there is no such key.
std::string reference_text(std::string_view prefix);

/// The page docs/keys.md of the manual.
std::string reference_markdown();

}  // namespace tonks
