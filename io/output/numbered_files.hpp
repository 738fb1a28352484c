// Files that are named after their step: STEM_000123.EXTENSION.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/base/portable.hpp"

namespace tonks {

std::string numbered_name(const std::string& stem, i64 step, const std::string& extension);

/// Those of a folder, by step, with the ones that are still partial.
std::multimap<i64, std::filesystem::path> find_numbered(const std::filesystem::path& folder,
                                                        const std::string& stem,
                                                        std::initializer_list<std::string_view> extensions);

/// Removes those from a step on, and the partial ones.
void drop_numbered(const std::multimap<i64, std::filesystem::path>& files, i64 from);

}  // namespace tonks
