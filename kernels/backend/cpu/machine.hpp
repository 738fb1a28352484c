// Information about the host, read from Linux.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

namespace tonks::cpu {

/// The value in the line "key: value" of a system file. Returns an empty string if there is no such line.
std::string system_fact(const std::filesystem::path& file, const std::string& key);

/// The memory that all processes of the run on this machine can still allocate. It is the free memory of the
/// machine, or less if a control group (cgroup) of a scheduler or a container limits it. `root` is the folder
/// that contains proc/ and sys/.
std::size_t free_host_bytes(const std::filesystem::path& root = "/");

/// The memory that this process can still allocate. `ulimit -v` also limits it.
std::size_t free_process_bytes();

/// A limit on the CPU time of a control group, such as a container.
struct CpuQuota {
  double cores = std::numeric_limits<double>::infinity();
  std::uint64_t group = 0;  ///< equal for the processes of a machine that share the quota
};

/// The smallest quota among the control groups that contain this process, in cgroup v1 or v2.
CpuQuota cpu_quota(const std::filesystem::path& root = "/");

/// Reduces a number of threads to this process's part of a quota. The result is rounded down, because all
/// threads wait when Linux pauses one thread. `neighbours` lists the quota of each process of this run on
/// this machine, including this process.
int threads_within_quota(int threads, const CpuQuota& own, const std::vector<CpuQuota>& neighbours);

}  // namespace tonks::cpu
