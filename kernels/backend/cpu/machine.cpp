#include "kernels/backend/cpu/machine.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "kernels/backend/cpu_quota.hpp"

namespace tonks::cpu {
namespace {

namespace fs = std::filesystem;

/// Returns 0 if the value is missing or is not a number, such as the limit "max".
double system_number(const fs::path& file, const std::string& key = "") {
  return std::strtod(system_fact(file, key).c_str(), nullptr);
}

struct ControlGroup {
  fs::path folder;
  bool unified;  ///< cgroup v2
};

/// The control groups of this process that may have a controller, such as "cpu", with all their ancestors. A
/// container may show only some of these folders.
std::vector<ControlGroup> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<ControlGroup> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:PATH. The list of controllers has commas, and is empty for cgroup v2.
  for (std::string number, names, path;
       std::getline(std::getline(std::getline(lines, number, ':'), names, ':'), path);) {
    const bool unified = names.empty();
    if (!unified && ("," + names + ",").find("," + controller + ",") == std::string::npos) continue;
    const fs::path mounts = root / "sys/fs/cgroup";
    std::error_code unreadable;
    const bool is_mounted = fs::exists(mounts / names, unreadable);
    const fs::path top = mounts / (unified || is_mounted ? names : controller);
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      groups.push_back({top / group, unified});
      if (group.empty()) break;
    }
  }
  return groups;
}

/// Reduces `room`, in bytes, to what the control groups allow. The file cache counts as free memory, because
/// Linux releases it on demand.
double room_in_groups(const fs::path& root, double room) {
  for (const auto& [folder, unified] : control_groups(root, "memory")) {
    const double limit = system_number(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
    if (limit > 0)
      room = std::min(room, limit - system_number(folder / "memory.stat", unified ? "anon " : "total_rss "));
  }
  return room;
}

/// The CPU time that a group may use in each period, divided by the period. Not above 0 without a limit.
double quota_of(const ControlGroup& group) {
  double quota = 0;
  double period = 0;
  if (group.unified) {
    std::ifstream(group.folder / "cpu.max") >> quota >> period;
  } else {
    quota = system_number(group.folder / "cpu.cfs_quota_us");
    period = system_number(group.folder / "cpu.cfs_period_us");
  }
  return period > 0 ? quota / period : 0;
}

}  // namespace

std::string system_fact(const fs::path& file, const std::string& key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::size_t free_host_bytes(const fs::path& root) {
  double room = 1024 * system_number(root / "proc/meminfo", "MemAvailable");
  if (room == 0) room = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(std::max(room_in_groups(root, room), 0.0));
}

std::size_t free_process_bytes() {
  auto room = static_cast<double>(free_host_bytes());
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    room = std::min(
        room, static_cast<double>(limit.rlim_cur) - 1024 * system_number("/proc/self/status", "VmSize"));
  return static_cast<std::size_t>(std::max(room, 0.0));
}

CpuQuota cpu_quota(const fs::path& root) {
  CpuQuota smallest;
  for (const ControlGroup& group : control_groups(root, "cpu")) {
    const double cores = quota_of(group);
    struct stat status {};
    if (cores > 0 && cores <= smallest.cores && stat(group.folder.c_str(), &status) == 0)
      smallest = {.cores = cores, .group = status.st_ino};
  }
  return smallest;
}

int threads_within_quota(int threads, const CpuQuota& own, const std::vector<CpuQuota>& neighbours) {
  const auto sharing =
      std::max<std::ptrdiff_t>(std::ranges::count(neighbours, own.group, &CpuQuota::group), 1);
  return static_cast<int>(std::clamp<double>(own.cores / static_cast<double>(sharing) + 1e-6, 1, threads));
}

}  // namespace tonks::cpu
