// What a run learns from its container.
#include "kernels/backend/cpu/machine.hpp"

#include "io/text/files.hpp"
#include "kernels/backend/cpu_quota.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

class ControlGroup : public testing::Test {
 protected:
  [[nodiscard]] const fs::path& root() const { return root_.path(); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root_.path() / name).parent_path());
    write_file(root_.path() / name, text);
  }

  [[nodiscard]] cpu::CpuQuota quota_in(const std::string& groups) const {
    write("proc/self/cgroup", groups);
    return cpu::cpu_quota(root_.path());
  }

  /// The threads of a single process that may use 64 cores.
  [[nodiscard]] int threads_in(const std::string& groups) const {
    return cpu::threads_within_quota(64, quota_in(groups), {quota_in(groups)});
  }

 private:
  ScratchFolder root_;
};

TEST_F(ControlGroup, TheQuotaIsTheSmallestOfTheNestedGroups) {
  EXPECT_EQ(threads_in(""), 64);
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_EQ(threads_in("0::/pod/box\n"), 64);
  write("sys/fs/cgroup/cpu.max", "10000000 100000\n");
  EXPECT_EQ(threads_in("0::/pod/box\n"), 64) << "the quota is above the number of cores";
  write("sys/fs/cgroup/pod/cpu.max", "225000 50000\n");
  EXPECT_EQ(threads_in("0::/pod/box\n"), 4);
  write("sys/fs/cgroup/pod/box/cpu.max", "800000 100000\n");
  EXPECT_EQ(threads_in("0::/pod/box\n"), 4);
  write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(threads_in("0::/\n"), 1);
}

TEST_F(ControlGroup, TheQuotaIsReadFromCgroupV1) {
  // A container sees its own group at the top of the mount, but the line has the path on the host.
  const std::string groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/a:b\n0::/\n";
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(threads_in(groups), 64);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(threads_in(groups), 3);
}

TEST_F(ControlGroup, TheQuotaIsDividedAmongTheRanksInItsGroup) {
  write("sys/fs/cgroup/a/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/b/cpu.max", "800000 100000\n");
  const std::vector ranks{quota_in("0::/a/0\n"), quota_in("0::/a/1\n"), quota_in("0::/b\n")};
  EXPECT_EQ(cpu::threads_within_quota(64, ranks[0], ranks), 4);
  EXPECT_EQ(cpu::threads_within_quota(64, ranks[2], ranks), 8);
}

TEST_F(ControlGroup, ItsLimitOfMemoryCountsAsTheRoom) {
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(cpu::free_host_bytes(root()), 8192000);
  write("proc/self/cgroup", "0::/job/task\n");
  write("sys/fs/cgroup/job/task/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.stat", "file 3000\nanon 1000\n");
  EXPECT_EQ(cpu::free_host_bytes(root()), 4000);
  write("proc/self/cgroup", "5:cpu:/a\n4:memory:/a\n");
  write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(cpu::free_host_bytes(root()), 700);
}

}  // namespace
}  // namespace tonks
