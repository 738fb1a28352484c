// Information about the host, read from Linux.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tonks::cpu {

/// The value in the line "key: value" of a system file. Returns an empty string if there is no such line.
std::string system_fact(const std::filesystem::path& file, const std::string& key);

/// The memory that all processes of the run on this machine can still allocate. It is the free memory of the
/// machine, or less if a control group (cgroup) of a scheduler or a container limits it. `root` is the folder
/// that contains proc/ and sys/.
std::size_t free_host_bytes(const std::filesystem::path& root = "/");

/// The memory that this process can still allocate. `ulimit -v` also limits it.
std::size_t free_process_bytes();

}  // namespace tonks::cpu
