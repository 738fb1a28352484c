#pragma once

#include <filesystem>
#include <string>

#include "core/base/portable.hpp"

namespace tonks {

inline constexpr std::size_t kLargestDataFile = 8000000000;

/// A data file that a deck names. A run stores a copy of the file in its output folder.
struct NamedFile {
  std::filesystem::path source;
  std::string copy;  ///< the name of the copy
  std::string text;
  u64 fingerprint;
};

}  // namespace tonks
