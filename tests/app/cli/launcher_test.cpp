// What a run learns from its launcher.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/cli/launch.hpp"
#include "app/run/choose_device.hpp"
#include "core/base/error.hpp"
#include "io/text/files.hpp"
#include "kernels/backend/cpu_quota.hpp"
#include "kernels/backend/devices.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

TEST(RankOnlyLauncher, ItsProcessesShareOneRun) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  const Shell tonks;
  // Without its own variables, mpirun is a launcher that sets only PMIX_RANK.
  const Outcome outcome =
      tonks({"run", "plasma.toml", "--device", "cpu", "--threads", "1"},
            on_ranks(2) + Words{"env", "-u", "OMPI_COMM_WORLD_SIZE", "-u", "OMPI_COMM_WORLD_RANK"});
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

TEST(Launcher, RanksShareTheCoresOfTheirNode) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  cpu_set_t cores;
  ASSERT_EQ(sched_getaffinity(0, sizeof cores, &cores), 0);
  if (cpu::cpu_quota().cores < CPU_COUNT(&cores)) GTEST_SKIP() << "a quota limits the cores";
  const Outcome outcome =
      Shell()({"run", "plasma.toml", "--device", "cpu"}, on_ranks(2, {"-u", "OMP_NUM_THREADS"}));
  EXPECT_THAT(outcome.err, HasSubstr(fmt::format("({} thread", std::max(CPU_COUNT(&cores) / 2, 1))));
}

TEST(Launcher, RanksTakeTheGpusInTurnAndPassOverOneThatFails) {
  const auto open = [](int index) {
    if (index == 1) throw UsageError("busy");
    return ChosenDevice{open_cpu(1), std::to_string(index)};
  };
  std::string taken;
  for (int turn = 0; turn < 6; ++turn) taken += take_gpu_in_turn({4, ""}, turn, open).description;
  EXPECT_EQ(taken, "022302");
}

TEST(Launcher, ABuildWithoutMpiRefusesInsteadOfRunningCopies) {
  const ScratchFolder bare;
  fs::copy(beside_program("tonks"), bare.path());
  const Shell shell;
  for (const char* launcher : {"OMPI_COMM_WORLD_SIZE=4", "PMI_SIZE=4", "SLURM_STEP_NUM_TASKS=4"}) {
    const Outcome outcome =
        run_program({"env", launcher, bare.path() / "tonks", "run", "plasma.toml"}, shell.path());
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("4 processes"), HasSubstr("-DTONKS_MPI=ON")));
  }
  EXPECT_FALSE(exists(shell.path() / "plasma.out"));
}

TEST(Launcher, CheckTellsTheMemoryOfARank) {
  const Words check{"check", "plasma.toml", "--set", "species.electrons.per_cell=1e8"};
  EXPECT_THAT(Shell()(check).out, HasSubstr("about 25.6 GB\n"));
  EXPECT_THAT(Shell()(check + Words{"--ranks", "4"}).out, HasSubstr("about 6.4 GB a rank"));
}

TEST(Launcher, ALimitOnOneProcessCountsAgainstItsOwnPartition) {
  if (!exists(mpi_module()) || !kCanCapMemory) GTEST_SKIP() << "this build has no MPI, or a sanitizer";
  const Words run{"run", "plasma.toml", "--device",     "cpu",   "--threads",
                  "1",   "--set",       "time.steps=0", "--set", "species.electrons.per_cell=2e6"};
  const Words limited = on_rank(1, "ulimit -v 650000");  // MPI and the libraries take over a third
  const Shell tonks;
  tonks.expect_refused(run + Words{"--set", "grid.cells=[32]"}, "a rank needs about 5",
                       on_ranks(2) + limited);
  EXPECT_EQ(tonks(run, on_ranks(4) + limited).status, 0);
}

TEST(Launcher, OnlyRunNeedsTheOtherProcesses) {
  const Shell tonks;
  EXPECT_THAT(tonks({"check", "plasma.toml"}, {"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=0"}).out,
              HasSubstr("can run"));
}

TEST(Launcher, ARankThatAloneLacksMpiSaysSo) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  const Shell tonks;
  fs::copy(beside_program("tonks"), tonks.path());
  const Outcome outcome =
      tonks({"run", "plasma.toml"}, on_ranks(2) + on_rank(1, "shift; set -- ./tonks \"$@\""));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("rank 1: "), HasSubstr("has no MPI")));
}

TEST(Launcher, ARunWithoutOneNeverLoadsMpi) {
#ifdef TONKS_PARALLEL_HDF5
  GTEST_SKIP() << "a parallel HDF5 loads MPI itself";
#endif
  const Outcome outcome = Shell()({"run", "plasma.toml", "--device", "cpu"}, {"LD_DEBUG=files"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("libfftw3"), HasSubstr("Finished"), Not(HasSubstr("libmpi"))));
}

TEST(Launcher, ASpeciesTooLargeForOneRankAsksForMore) {
  Shell().expect_refused({"run", "plasma.toml", "--set", "species.electrons.per_cell=1e9"},
                         "or 4 ranks or more");
}

}  // namespace
}  // namespace tonks
