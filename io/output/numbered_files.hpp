// Files that are named after their step: STEM_000123.EXTENSION.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/base/portable.hpp"

namespace tonks {

std::string numbered_name(const std::string& stem, i64 step, const std::string& extension);

/// The numbered files of a folder, by step, including the partial files.
std::multimap<i64, std::filesystem::path> find_numbered(const std::filesystem::path& folder,
                                                        const std::string& stem,
                                                        std::initializer_list<std::string_view> extensions);

/// Removes the files whose step is `from` or later, and all partial files.
void drop_numbered(const std::multimap<i64, std::filesystem::path>& files, i64 from);

}  // namespace tonks
