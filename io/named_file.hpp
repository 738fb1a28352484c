#pragma once

#include <filesystem>
#include <string>

namespace tonks {

/// A file that a deck names. A run stores a copy of it beside its deck.
struct NamedFile {
  std::filesystem::path source;
  std::string copy;  ///< the name of the copy
  std::string text;
};

}  // namespace tonks
