// The real program, from outside.
#include <gmock/gmock.h>

#include "app/run/small_deck.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

TEST(CommandLine, BadUsageIsStatus2WithAHintAndWritesNothing) {
  const Shell tonks;
  tonks.expect_refused({}, "Usage:");
  tonks.expect_refused({"rnu"}, "`tonks run`");
  tonks.expect_refused({"plasma.toml"}, "`tonks run plasma.toml`");
  tonks.expect_refused({"run"}, "Usage: tonks run DECK");
  tonks.expect_refused({"run", "absent.toml"}, "'absent.toml': No such file");
  tonks.expect_refused({"run", "."}, "Is a directory");
  tonks.expect_refused({"run", "plasma.toml", "other.toml"}, "'other.toml'");
  tonks.expect_refused({"run", "plasma.toml", "--overwite"}, "'--overwrite'");
  tonks.expect_refused({"run", "plasma.toml", "--threads", "0"}, "--threads");
  tonks.expect_refused({"run", "plasma.toml", "--threads", "two"}, "--threads");
  tonks.expect_refused({"run", "plasma.toml", "--device", "gpu:"}, "gpu:N");
  tonks.expect_refused({"run", "plasma.toml", "--device", "gpu:99"}, "gpu:99");
  tonks.expect_refused({"run", "plasma.toml", "--set", "time.steps"}, "KEY=VALUE");
  tonks.expect_refused({"run", "plasma.toml", "--set", "time.step=1"}, "unstable");
  tonks.expect_refused({"run", "plasma.toml", "--output", "plasma.toml"}, "is a file");
  tonks.expect_refused({"run", "plasma.toml", "--output", "plasma.toml/below"}, "Not a directory");
  tonks.expect_refused({"check", "plasma.toml", "--set", "grid.cels=[4]"}, "'cells'");
  tonks.expect_refused({"keys", "nonsense"}, "species");
}

TEST(CommandLine, ARunThatCannotFitIsRefused) {
  Words arguments{"run", "plasma.toml", "--device", "cpu"};
  for (int i = 0; i < 200; ++i) {
    arguments.insert(arguments.end(), {"--set", "species.s" + std::to_string(i) +
                                                    "={particle='proton', density=1e10, per_cell=2e8}"});
  }
  Shell().expect_refused(arguments, "TB of memory");
}

TEST(CommandLine, WithoutAGpuOnlyAutoFallsBackAndSaysWhy) {
  const Shell tonks;
  const Words hidden{"CUDA_VISIBLE_DEVICES="};
  tonks.expect_refused({"run", "plasma.toml", "--device", "gpu"}, "no GPU is usable", hidden);
  EXPECT_THAT(tonks({"run", "plasma.toml"}, hidden).err,
              AllOf(HasSubstr("on cpu"), HasSubstr("because no GPU is usable")));
  EXPECT_THAT(tonks({"devices"}, hidden).out,
              AllOf(HasSubstr("cpu    usable"), HasSubstr("gpu    none: "), HasSubstr("CUDA")));
}

TEST(CommandLine, CheckReportsResolutionAndWritesNothing) {
  const Shell tonks;
  const Outcome outcome = tonks({"check", "plasma.toml", "--set", "grid.cells=[4]"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("ωp·dt = 0.1\n"), HasSubstr("0.25 cells per Debye length"),
                                 HasSubstr("0.025 cells crossed"), HasSubstr("40 particles"),
                                 HasSubstr("memory"), HasSubstr("output"), HasSubstr("1 warning")));
  EXPECT_THAT(outcome.err, HasSubstr("Use cells = [16]"));
  EXPECT_FALSE(fs::exists(tonks.path() / "plasma.out"));
}

TEST(CommandLine, KeysVersionAndHelpGoToStandardOutput) {
  const Shell tonks;
  EXPECT_EQ(tonks({"--version"}).out, "tonks " TONKS_VERSION "\n");
  EXPECT_THAT(tonks({"--help"}).out, HasSubstr("tonks check DECK"));
  EXPECT_THAT(tonks({"run", "--help"}).out, HasSubstr("--overwrite"));
  EXPECT_THAT(tonks({"keys", "species.ions.dens"}).out,
              AllOf(HasSubstr("species.NAME.density"), HasSubstr("m^-3"), testing::Not(HasSubstr("mass"))));
}

TEST(CommandLine, AnExampleComesWithItsFilesAndReplacesNone) {
  const Shell tonks;
  EXPECT_THAT(tonks({"examples"}).out, testing::ContainsRegex("\ntwo_stream +The two-stream instability\n"));
  tonks.expect_refused({"examples", "../gyraton"}, "Did you mean 'gyration'?");
  EXPECT_EQ(tonks({"examples", "gyration"}).status, 0);
  EXPECT_EQ(tonks({"check", "gyration.toml"}).status, 0);
  write_file(tonks.path() / "gyration.toml", "mine");
  EXPECT_EQ(tonks({"examples", "gyration"}).status, 2);
  EXPECT_EQ(contents(tonks.path() / "gyration.toml"), "mine");
}

TEST(CommandLine, ACommandThatItSuggestsKeepsAUsersTextAsOneWord) {
  const Shell tonks;
  const std::string odd = "a b'$(x)\"!";
  EXPECT_THAT(tonks({"run", "plasma.toml", "--device", "cpu", "--output", odd}).err,
              HasSubstr("tonks-plot " + for_shell(odd)));
  EXPECT_EQ(run_program({"sh", "-c", "printf %s " + for_shell(odd)}, tonks.path()).out, odd);
}

class Program : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Program);

TEST_P(Program, RunsIntoTheDecksNameAndNeverMixesTwoRuns) {
  const Shell tonks;
  const Outcome first = tonks({"run", "plasma.toml", "--device", GetParam(), "--set", "output.fields.every=5",
                               "--set", "output.particles.every=5"});
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(first.out, "");
  EXPECT_THAT(first.err,
              AllOf(HasSubstr("on " + GetParam()), HasSubstr("cells per Debye length"),
                    HasSubstr("particle-steps/s"), HasSubstr("  move "), HasSubstr("plasma.out/fields.pvd")));
  const std::string history = contents(tonks.path() / "plasma.out/history.csv");
  EXPECT_EQ(tonks({"run", "plasma.toml", "--device", "cpu"}).status, 2);
  EXPECT_EQ(tonks({"run", "plasma.toml", "--overwrite", "--set", "time.steps=-1"}).status, 2);
  EXPECT_EQ(contents(tonks.path() / "plasma.out/history.csv"), history);

  const Outcome again = tonks(
      {"run", "plasma.toml", "--device", GetParam(), "--set", "time.steps=3", "--overwrite", "--quiet"});
  EXPECT_EQ(again.status, 0);
  EXPECT_EQ(again.err, "");
  EXPECT_EQ(std::distance(fs::directory_iterator(tonks.path() / "plasma.out/fields"), {}), 2);
  EXPECT_FALSE(fs::exists(tonks.path() / "plasma.out/particles"));
}

TEST_P(Program, AFileThatCannotBeWrittenIsStatus1WithItsName) {
  const Shell tonks;
  fs::create_directories(tonks.path() / "plasma.out/fields");
  // The shell's limit on the size of files stands in for a full disk.
  const Outcome outcome = tonks({"run", "plasma.toml", "--device", GetParam(), "--set", "grid.cells=[20000]"},
                                with_ulimit("-f 100"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write 'plasma.out/fields/fields_000000.vti"));
  EXPECT_THAT(contents(tonks.path() / "plasma.out/run.json"), HasSubstr("\"failed\""));
  EXPECT_TRUE(fs::is_empty(tonks.path() / "plasma.out/fields"));
}

TEST_P(Program, RunsEveryDeckOfInputs) {
  int decks = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(beside_program("inputs"))) {
    if (entry.path().extension() != ".toml") continue;
    const std::string name = entry.path().stem();
    const bool is_oxygen = name == "oxygen_discharge";
    // A CPU needs many seconds only to load the particles of these decks.
    const bool is_large =
        GetParam() == "cpu" && (name == "landau2d" || name == "landau3d" || name == "charoy2019");
    const bool needs_periods = name == "asymmetry_effect" || name == "langmuir_probe";
    const Outcome outcome =
        is_large || needs_periods
            ? Shell()({"check", entry.path()})
            : Shell()({"run", entry.path(), "--device", GetParam(), "--set", "time.steps=2", "--quiet"});
    if (outcome.err.find("there is no file") != std::string::npos &&
        (name.starts_with("turner") || is_oxygen)) {
      std::cout << "skipped for lack of its tables: " << entry.path() << '\n';
      continue;
    }
    EXPECT_EQ(outcome.status, 0) << entry.path();
    // The published set for oxygen has a flaw above 3 keV, which draws one warning.
    const bool has_flaw = is_oxygen && outcome.err.find("from 3000 to") < outcome.err.find('\n');
    EXPECT_EQ(outcome.err.substr(has_flaw ? outcome.err.find('\n') + 1 : 0), "")
        << "a deck that teaches draws no warning";
    ++decks;
  }
  EXPECT_GE(decks, 5);
}

class GpuProgram : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, GpuProgram, testing::Values("gpu"), backend_name);

TEST(CommandLine, OnlyTheGridAndTheParticlesMakeADeckSmall) {
  const Overrides few{"species.electrons.per_cell=10"};
  EXPECT_THAT(reason_for_cpu(thermal_problem({64}, few)),
              testing::Optional(HasSubstr("640 particles on 64 nodes")));
  EXPECT_TRUE(reason_for_cpu(
      thermal_problem({64}, few + Overrides{"time.steps=100000000", "output.history.every=1"})));
  EXPECT_FALSE(reason_for_cpu(thermal_problem({64}, {"species.electrons.per_cell=1000"})));
  EXPECT_FALSE(reason_for_cpu(thermal_problem({64, 64}, {"species.electrons.per_cell=0.1"})));
  EXPECT_FALSE(reason_for_cpu(
      thermal_problem({64}, few + Overrides{"fields={self_consistent=false}",
                                            "source.s={species='electrons', rate='n0 * omega_p'}"})));
}

TEST_P(GpuProgram, AutoTakesTheCpuForATinyDeckUnlessItsRunBeganOnTheGpu) {
  const Shell tonks;
  const auto run = [&](int per_cell, Words more) {
    more.insert(more.begin(),
                {"run", "plasma.toml", "--set", "species.electrons.per_cell=" + std::to_string(per_cell)});
    return tonks(more).err;
  };
  EXPECT_THAT(run(5000, {}), HasSubstr("on gpu:0"));
  EXPECT_THAT(run(4, {"--overwrite"}), AllOf(HasSubstr("on cpu"), HasSubstr("because a CPU is faster")));
  EXPECT_THAT(run(4, {"--overwrite", "--device", "gpu", "--set", "output.checkpoint.every=10"}),
              HasSubstr("on gpu:0"));
  EXPECT_THAT(run(4, {"--resume", "--set", "time.steps=5000"}),
              AllOf(HasSubstr("on gpu:0"), HasSubstr("Resuming")));
}

TEST_P(GpuProgram, WithoutAKernelImageNamesTheCardAndTheOption) {
  // Together these make the driver ignore the machine code and refuse the PTX.
  const Words no_image{"CUDA_FORCE_PTX_JIT=1", "CUDA_DISABLE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1"};
  const Shell tonks;
  tonks.expect_refused({"run", "plasma.toml", "--device", "gpu"}, "-DCMAKE_CUDA_ARCHITECTURES=", no_image);
  EXPECT_THAT(tonks({"devices"}, no_image).out,
              AllOf(HasSubstr("not usable: " + device().name()), HasSubstr("this build, which is for")));
  EXPECT_THAT(tonks({"devices"}).out, HasSubstr("gpu:0  usable: " + device().name()));
}

}  // namespace
}  // namespace tonks
