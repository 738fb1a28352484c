// What Linux tells of the host.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tonks::cpu {

/// The value of a line "key: value" in one of the system's files, or nothing.
std::string system_fact(const std::filesystem::path& file, const std::string& key);

/// What this process and its neighbours may still take: what the machine has free, or less if the control
/// groups of its scheduler or container say so. `root` holds proc/ and sys/.
std::size_t free_host_bytes(const std::filesystem::path& root = "/");

/// What this process alone may still take, which `ulimit -v` limits too.
std::size_t free_process_bytes();

}  // namespace tonks::cpu
