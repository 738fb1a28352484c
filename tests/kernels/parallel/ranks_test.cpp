// Runs that ranks share, under the real mpirun.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "app/cli/launch.hpp"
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
    return with_keys(
        {"run", "plasma.toml", "--device", GetParam(), "--threads", "1", "--resume", "--output", folder},
        overrides);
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

}  // namespace
}  // namespace tonks
