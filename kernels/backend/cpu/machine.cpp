#include "kernels/backend/cpu/machine.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace tonks::cpu {
namespace {

namespace fs = std::filesystem;

/// Returns 0 if the value is missing or is not a number, such as the limit "max".
double system_number(const fs::path& file, const std::string& key = "") {
  return std::strtod(system_fact(file, key).c_str(), nullptr);
}

/// Reduces `room`, in bytes, to what the control groups allow. The file cache counts as free memory, because
/// Linux releases it on demand.
double room_in_groups(const fs::path& root, double room) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const fs::path top = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    for (fs::path group = fs::path(line.substr(line.find(':', line.find(':') + 1) + 1)).relative_path();;
         group = group.parent_path()) {
      const double limit = system_number(top / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (limit > 0)
        room = std::min(room,
                        limit - system_number(top / group / "memory.stat", unified ? "anon " : "total_rss "));
      if (group.empty()) break;
    }
  }
  return room;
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

}  // namespace tonks::cpu
