// What Linux tells of the host.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tonks::cpu {

/// The value of a line "key: value" in one of the system's files, or nothing.
std::string system_fact(const std::filesystem::path& file, const std::string& key);

/// What this process may still take: the least of what the machine has free, what the control groups of its
/// scheduler or container allow, and what `ulimit -v` does. `root` holds proc/ and sys/.
std::size_t free_host_bytes(const std::filesystem::path& root = "/");

}  // namespace tonks::cpu
