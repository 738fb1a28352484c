// The CPU time that a container or a scheduler allows.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <vector>

namespace tonks::cpu {

/// A limit on the CPU time of a control group, such as a container.
struct CpuQuota {
  double cores = std::numeric_limits<double>::infinity();
  std::uint64_t group = 0;  ///< equal for the processes of a machine that share the quota
};

/// The smallest quota among the control groups that contain this process, in cgroup v1 or v2. `root` is the
/// folder that contains proc/ and sys/.
CpuQuota cpu_quota(const std::filesystem::path& root = "/");

/// Reduces a number of threads to this process's part of a quota. The result is rounded down, because all
/// threads wait when Linux pauses one thread. `neighbours` lists the quota of each process of this run on
/// this machine, including this process.
int threads_within_quota(int threads, const CpuQuota& own, const std::vector<CpuQuota>& neighbours);

}  // namespace tonks::cpu
