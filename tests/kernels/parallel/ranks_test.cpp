// Runs that ranks share, under the real mpirun.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "app/cli/launch.hpp"
#include "app/run/choose_device.hpp"
#include "core/base/error.hpp"
#include "io/output/checkpoint.hpp"
#include "io/text/files.hpp"
#include "kernels/diagnostics/particle_sampler.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/deck_generator.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

/// An `environment` that starts ranks on this machine, whoever runs the tests on however few cores. A hang
/// ends with status 124. Open MPI leaks, in modules that are gone by the time that a sanitizer looks.
Words on_ranks(int count, const Words& settings = {}) {
  return settings + Words{"OMPI_ALLOW_RUN_AS_ROOT=1",
                          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                          "OMPI_MCA_mpi_yield_when_idle=1",
                          "OMPI_MCA_pml=ob1",
                          "OMPI_MCA_btl=self,vader",
                          "OMPI_MCA_btl_vader_single_copy_mechanism=none",
                          "OMPI_MCA_odls_base_sigkill_timeout=0",
                          "ASAN_OPTIONS=detect_leaks=0",
                          "timeout",
                          "--foreground",
                          "120",
                          "mpirun",
                          "--oversubscribe",
                          "--bind-to",
                          "none",
                          "-n",
                          std::to_string(count)};
}

/// To follow that: a command of the shell's that one rank gives before it starts.
Words on_rank(int rank, const std::string& command) {
  return {"sh", "-c",
          fmt::format("if [ $OMPI_COMM_WORLD_RANK = {} ]; then {}; fi; exec \"$@\"", rank, command), "sh"};
}

int times_in(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class OnRanks : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  }

  [[nodiscard]] static Words run(const std::string& folder, const Overrides& overrides = {}) {
    Words words{"run", "plasma.toml", "--device", GetParam(), "--threads",
                "1",   "--resume",    "--output", folder};
    for (const std::string& assignment : overrides) words.insert(words.end(), {"--set", assignment});
    return words;
  }

  /// Returns the folder, which is named for the ranks. One rank has no launcher.
  static fs::path finish(const Shell& tonks, int ranks, const Overrides& overrides = {},
                         const Words& settings = {}) {
    const std::string folder = std::to_string(ranks);
    const Outcome outcome = tonks(run(folder, overrides), ranks > 1 ? on_ranks(ranks, settings) : Words{});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(recorded(tonks.path() / folder, "ranks"), folder);
    return tonks.path() / folder;
  }

  static void expect_same_bits(const Shell& tonks, const std::vector<int>& counts,
                               const Overrides& overrides = {}) {
    const fs::path serial = finish(tonks, 1, overrides);
    for (const int ranks : counts)
      EXPECT_TRUE(same_results(serial, finish(tonks, ranks, overrides))) << ranks << " ranks";
  }
};
TONKS_ON_BOTH_DEVICES(OnRanks);

TEST_P(OnRanks, ADischargeHasTheSameBitsAndFilesOnOneToFourRanks) {
  for (const int dimensions : {1, 2, 3}) expect_same_bits(Shell(busy_deck(dimensions)), {2, 3, 4});
}

TEST_P(OnRanks, SoHaveAChargeBalanceAndRemoteSensing) {
  expect_same_bits(
      Shell(busy_deck(2)), {3},
      {"boundary.x_low={field='conductor', potential=30}", "boundary.x_high.potential_at=1.75 mm",
       "source.cathode={species='electrons', rate='x > 0.0015 ? 3e26 : 0', balances='x_low'}",
       "source.beam.balances=['x_high', 'glass']"});
}

TEST_P(OnRanks, SoHaveTheOtherMethodsAndLosses) {
  expect_same_bits(
      Shell(busy_deck(1)), {3},
      {"numerics.precision=double", "numerics.shape=3", "numerics.smoothing=1", "numerics.relativistic=true",
       "fields.external_B=[0, 0.01, 0]", "species.electrons.loading=quiet", "output.particles.sample=50",
       "species.negative={charge='-q_e', mass='16 amu', weight=1e11, subcycle=5}",
       "gas.oxygen={mass='32 amu', temperature='300 K', pressure='30 Pa'}",
       "collisions.o={species='electrons', gas='oxygen', process.loss={kind='attachment', formula=1e-20, "
       "negative_ions='negative'}}"});
  expect_same_bits(Shell(thermal_deck({37, 70})), {3},
                   {"numerics.scheme=energy_conserving", "numerics.shape=2", "output.history.modes=[[1, 0]]",
                    "fields.background=none",
                    "species.ions={charge='q_e', mass='1 amu', density='n0', per_cell=3, mobile=false}",
                    "output.fields={every=10, moments=['velocity', 'temperature']}"});
}

TEST_P(OnRanks, SoHaveRoundGridsMergingAndChemistry) {
  for (unsigned seed = DeckGenerator::kFirstGeneral; seed < DeckGenerator::kDecks;
       seed += seed < DeckGenerator::kFirstChemical ? 3 : 2) {
    if (!DeckGenerator::is_taken(seed, {1, 3, 4})) continue;
    const DeckGenerator deck(seed);
    SCOPED_TRACE(testing::PrintToString(deck.cells) + testing::PrintToString(deck.overrides));
    expect_same_bits(
        Shell(thermal_deck(deck.cells)), {3},
        deck.overrides + Overrides{"output.particles.every=30",
                                   "output.histograms.h={species='electrons', axes='energy', average=5}"});
  }
}

TEST_P(OnRanks, SoHasAWarmStartWithAControlAndASteadyStop) {
  const Shell tonks(busy_deck(1));
  ASSERT_EQ(tonks(run("first"), on_ranks(2)).status, 0);
  expect_same_bits(tonks, {3},
                   {"start.from=first", "constants.V=10", "boundary.x_low={field='conductor', potential='V'}",
                    "time={step=1e-11, steps=300, until={steady=0.5, over=8, then=4}}",
                    "output={cycles.period=2e-11}", "control.c={vary='V', hold='x_low_bias', at=12}"});
  EXPECT_LT(Table(tonks.path() / "3/cycles.csv")["cycle"].back(), 150);
}

TEST_P(OnRanks, ThereMayBeMoreRanksThanParticles) {
  const Shell tonks(
      "grid = {cells = [8], size = [0.01]}\ntime = {step = 1e-9, steps = 30}\n"
      "boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}\n"
      "species.electrons = {particle = 'electron', file = 'two.csv', weight = 1e6}\n"
      "output = {checkpoint.every = 7, particles.every = 10, tracks.count = 2, fields.moments = "
      "['velocity']}\n");
  write_file(tonks.path() / "two.csv", "x,vx,vy,vz\n0.002,4e5,0,0\n0.006,-1e4,1e3,0\n");
  expect_same_bits(tonks, {4});
  EXPECT_EQ(Table(tonks.path() / "4/history.csv")["electrons_count"].back(), 1);
  expect_same_bits(tonks, {4}, {"time.steps=40"});  // from the checkpoints
}

TEST_P(OnRanks, SumsThatPassThroughTheHostGiveTheSameBits) {
  const Shell tonks(busy_deck(2));
  const Outcome outcome = tonks(run("staged"), on_ranks(2, {"TONKS_MPI_DIRECT=0"}));
  EXPECT_THAT(outcome.err, HasSubstr("a buffer on the host"));
  EXPECT_TRUE(same_results(finish(tonks, 1), tonks.path() / "staged"));
}

TEST_P(OnRanks, ACheckpointOfSomeRanksResumesOnOthers) {
  const Shell tonks(busy_deck(2));
  const fs::path whole = finish(tonks, 1);
  fs::path last = finish(tonks, 3);
  for (const int ranks : {2, 4}) {
    as_if_killed(last);
    fs::rename(last, tonks.path() / std::to_string(ranks));
    last = finish(tonks, ranks);
    EXPECT_TRUE(same_results(whole, last)) << ranks;
  }
  as_if_killed(last);
  EXPECT_THAT(tonks(run("4")).err, AllOf(HasSubstr("Resuming from the checkpoint of step 73"),
                                         HasSubstr("The stages since step 73,")));
  EXPECT_TRUE(same_results(whole, last));
}

TEST_P(OnRanks, ManyParticlesPassInPiecesAndEachRankHoldsItsPartition) {
  // Over one part of a checkpoint, and several pieces of a file.
  const Shell tonks(thermal_deck({32, 32}));
  Overrides many{"species.electrons.per_cell=2100", "time.steps=2", "output.formats=['vtk', 'openpmd']",
                 "output.particles={every=100, sample=600000}", "output.checkpoint.every=100"};
  expect_same_bits(tonks, {3}, many);
  EXPECT_LT(std::stod(recorded(tonks.path() / "3", "peak_bytes")),
            0.45 * std::stod(recorded(tonks.path() / "1", "peak_bytes")));
  const VtkFile file(read_series(tonks.path() / "3/particles/electrons.pvd").back().file);
  static_assert(600000 > 2 * ParticleSampler::kPiece);
  EXPECT_EQ(file.vertices, 600000);
  EXPECT_EQ(std::set(file.points.begin(), file.points.end()).size(), 600000);
  EXPECT_GT(file.time, 0);
  fs::rename(tonks.path() / "3", tonks.path() / "2");
  expect_same_bits(tonks, {2}, many + Overrides{"time.steps=3"});
}

TEST_P(OnRanks, TheSummaryTellsTheImbalanceAndAResumeEvensItOut) {
  // Every second particle, which is all of rank 1's, flies into a wall.
  const Shell tonks(
      "grid = {cells = [8], size = [0.01]}\ntime = {step = 1e-9, steps = 40}\n"
      "boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}\n"
      "species.electrons = {particle = 'electron', file = 'pairs.csv', weight = 1}\n"
      "output.checkpoint.every = 100\n");
  std::string rows = "x,vx,vy,vz\n";
  for (int i = 0; i < 50; ++i) rows += "0.005,0,0,0\n0.005,5e5,0,0\n";
  write_file(tonks.path() / "pairs.csv", rows);
  EXPECT_THAT(tonks(run("2"), on_ranks(2)).err, HasSubstr("the fullest of 2 ranks holds 100.0 % more"));
  EXPECT_EQ(recorded(tonks.path() / "2", "imbalance"), "1.0");
  EXPECT_EQ(recorded(finish(tonks, 2, {"time.steps=41"}), "imbalance"), "0.0");
}

TEST_P(OnRanks, EachMessageComesOnce) {
  const Shell tonks;
  const Outcome ran = tonks(run("out", {"species.electrons.per_cell=2"}), on_ranks(3));
  for (const char* part : {"Running", "warning:", "Finished"})
    EXPECT_EQ(times_in(ran.err, part), 1) << ran.err;
  EXPECT_EQ(times_in(tonks({"check", "plasma.toml"}, on_ranks(3)).out, "can run"), 1);
  for (const Words& wrong : {run("other", {"time.stpes=3"}), run("out", {"numerics.seed=5"})}) {
    const Outcome outcome = tonks(wrong, on_ranks(3));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(times_in(outcome.err, "tonks: "), 1) << outcome.err;
  }
}

TEST_P(OnRanks, RanksWithOtherDecksAreRefusedUnlessEachIsToRunAlone) {
  const Shell tonks;
  const Words own_seed = on_rank(1, "set -- \"$@\" --set numerics.seed=1");
  tonks.expect_refused(run("out"), "are not those of rank 0", on_ranks(2) + own_seed);
  const Words own_folder{"sh", "-c", "exec \"$@\" --output $OMPI_COMM_WORLD_RANK", "sh"};
  EXPECT_EQ(
      tonks({"run", "plasma.toml", "--device", GetParam()}, on_ranks(2, {"TONKS_MPI=0"}) + own_folder).status,
      0);
  EXPECT_TRUE(same_results(tonks.path() / "0", tonks.path() / "1"));
}

TEST_P(OnRanks, ASignalToOneRankStopsAllWithACheckpoint) {
  const Shell tonks(busy_deck(1));
  const fs::path folder = tonks.path() / "out";
  Child child =
      tonks.start(run("out", {"time.steps=1e9", "output={history.every=50, checkpoint.interval='0.2 s'}"}),
                  on_ranks(3) + on_rank(2, "echo $$ > pid"));
  await([&] { return !find_checkpoints(folder).empty(); });
  kill(std::stoi(contents(tonks.path() / "pid")), SIGUSR1);
  const Outcome outcome = child.wait();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(times_in(outcome.err, "Stopped by SIGUSR1"), 1) << outcome.err;
  EXPECT_THAT(find_checkpoints(folder).front().string(),
              testing::EndsWith(recorded(folder, "steps") + ".h5"));
}

TEST_P(OnRanks, AnErrorOnOneRankEndsAllWithItsMessage) {
  // Only the second of five particles, which is rank 1's, has a temperature that is negative.
  const Shell tonks(thermal_deck({2}));
  Outcome outcome =
      tonks(run("load", {"species.electrons.per_cell=2.5", "species.electrons.loading=quiet",
                         "species.electrons.temperature='(abs(x / L - 0.3) < 1e-7 ? -1 : 1) eV'"}),
            on_ranks(3));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(times_in(outcome.err, "the temperature is negative"), 1) << outcome.err;
  EXPECT_THAT(recorded(tonks.path() / "load", "error"),
              AllOf(HasSubstr("rank 1 on "), HasSubstr("temperature")));

  // The first fails amid a file, while the others stand by with its pieces.
  fs::create_directories(tonks.path() / "write/particles/electrons/electrons_000010.vtp.partial/in_the_way");
  outcome = tonks(run("write", {"output.particles.every=10"}), on_ranks(3));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(times_in(outcome.err, "tonks: at step 10 cannot write"), 1) << outcome.err;
  EXPECT_EQ(recorded(tonks.path() / "write", "status"), "failed");
}

TEST(Launcher, RanksShareTheCoresOfTheirNode) {
  if (!exists(mpi_module())) GTEST_SKIP() << "this build has no MPI";
  cpu_set_t cores;
  ASSERT_EQ(sched_getaffinity(0, sizeof cores, &cores), 0);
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
