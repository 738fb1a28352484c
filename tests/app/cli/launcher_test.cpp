// What a run learns from its launcher and from its container.
#include <gmock/gmock.h>

#include "app/cli/launch.hpp"
#include "io/text/files.hpp"
#include "kernels/backend/cpu_quota.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(RankOnlyLauncher, ItsProcessesShareOneRun) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  const Shell tonks;
  // Without its own variables, mpirun is a launcher that sets only PMIX_RANK.
  const Outcome outcome =
      tonks({"run", "plasma.toml", "--device", "cpu", "--threads", "1"},
            {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_mpi_yield_when_idle=1",
             "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_btl_vader_single_copy_mechanism=none",
             "ASAN_OPTIONS=detect_leaks=0", "timeout", "--foreground", "120", "mpirun", "--oversubscribe",
             "-n", "2", "env", "-u", "OMPI_COMM_WORLD_SIZE", "-u", "OMPI_COMM_WORLD_RANK"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(recorded(tonks.path() / "plasma.out", "ranks"), "2");
}

TEST(RankOnlyLauncher, AProcessThatMpiSeesAloneIsRefused) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  const Words run{"run", "plasma.toml", "--device", "cpu"};
  for (const Words& launcher : {Words{"PALS_RANKID=1"}, Words{"PALS_RANKID=0", "PALS_LOCAL_SIZE=2"}})
    Shell().expect_refused(run, "MPI sees each of them alone",
                           launcher + Words{"ASAN_OPTIONS=detect_leaks=0"});
}

TEST(RankOnlyLauncher, ABuildWithoutMpiRunsOnlyIfTheProcessIsKnownToBeAlone) {
  const ScratchFolder bare;
  fs::copy(beside_program("tonks"), bare.path());
  const Words one_task{"SLURM_STEP_NUM_TASKS=1", "SLURM_PROCID=0"};
  for (const auto& [launcher, status] :
       {std::pair{Words{"PMIX_RANK=0"}, 2},
        {{"PALS_RANKID=0"}, 2},
        {{"PMI_RANK=0"}, 2},
        {one_task + Words{"PMIX_RANK=0", "PMIX_NAMESPACE=prterun-1"}, 2},
        {one_task + Words{"PMIX_RANK=0", "PMIX_NAMESPACE=slurm.pmix.7.0"}, 0},
        {{"PMIX_RANK=1", "TONKS_MPI=0"}, 0}}) {
    const Shell shell;
    const Outcome outcome = run_program(
        Words{"env"} + launcher + Words{bare.path() / "tonks", "run", "plasma.toml", "--device", "cpu"},
        shell.path());
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(launcher);
    EXPECT_EQ(exists(shell.path() / "plasma.out"), status == 0);
    EXPECT_THAT(outcome.err, HasSubstr(status == 0 ? "Finished" : "set TONKS_MPI=0"));
  }
}

class CpuQuota : public testing::Test {
 protected:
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

TEST_F(CpuQuota, IsTheSmallestOfTheNestedGroups) {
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

TEST_F(CpuQuota, IsReadFromCgroupV1) {
  // A container sees its own group at the top of the mount, but the line has the path on the host.
  const std::string groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/a:b\n0::/\n";
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(threads_in(groups), 64);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(threads_in(groups), 3);
}

TEST_F(CpuQuota, IsDividedAmongTheRanksInItsGroup) {
  write("sys/fs/cgroup/a/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/b/cpu.max", "800000 100000\n");
  const std::vector ranks{quota_in("0::/a/0\n"), quota_in("0::/a/1\n"), quota_in("0::/b\n")};
  EXPECT_EQ(cpu::threads_within_quota(64, ranks[0], ranks), 4);
  EXPECT_EQ(cpu::threads_within_quota(64, ranks[2], ranks), 8);
}

}  // namespace
}  // namespace tonks
