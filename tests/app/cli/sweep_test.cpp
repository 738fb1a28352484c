#include <gmock/gmock.h>

#include <csignal>

#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/study_decks.hpp"

namespace tonks {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A column of a sweep.csv without quoted cells.
Words cells_of(const std::filesystem::path& folder, const std::string& name) {
  CsvReader reader(folder / "sweep.csv");
  const auto index = std::ranges::find(reader.header(), name) - reader.header().begin();
  Words found;
  for (Cells cells; reader.next(cells);) found.emplace_back(cells.at(index));
  return found;
}

class Sweeping : public OnDevice {
 protected:
  static Words sweep(const Words& more) {
    return Words{"sweep", "plasma.toml", "--device", GetParam(), "--jobs", "2"} + more;
  }
};
TONKS_ON_BOTH_DEVICES(Sweeping);

TEST_P(Sweeping, RunsAllCombinationsWithTheBitsOfPlainRunsAndSurvivesAFailure) {
  const Shell tonks(kGapDeck);
  const Outcome outcome =
      tonks(sweep({"--vary", "grid.cells=[[4], [0]]", "--vary", "constants.V=[50, '0.2 kV']"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("grid.cells: 0 is out of range"),
                                          HasSubstr("2 of 4 runs have finished")));
  const std::filesystem::path folder = tonks.path() / "plasma.sweep";
  EXPECT_THAT(cells_of(folder, "status"), ElementsAre("finished", "finished", "failed", "failed"));
  EXPECT_THAT(cells_of(folder, "constants.V"), ElementsAre("50", "200", "50", "200"));
  EXPECT_THAT(contents(folder / (cells_of(folder, "run")[2] + ".failed.txt")), HasSubstr("out of range"));
  const Words powers = cells_of(folder, "x_low_source_power");
  EXPECT_NEAR(std::stod(powers[1]), 200 * 200 / 4.0 * 2e7 * kPi * kEpsilon0 / 0.01, 3);
  EXPECT_EQ(powers[2], "nan");
  ASSERT_EQ(tonks({"run", "plasma.toml", "--device", GetParam(), "--set", "constants.V='0.2 kV'"}).status, 0);
  EXPECT_TRUE(same_results(tonks.path() / "plasma.out", folder / cells_of(folder, "run")[1]));
}

TEST_P(Sweeping, AWarmSweepThatIsStoppedAndResumedHasTheSameResults) {
  const Shell tonks(kFillingDeck);
  const Words warm = sweep({"--vary", "constants.S=[4e10, -1, 5e10, 6e10]", "--warm", "--set",
                            "time.steps=12000", "--resume", "--output"});
  EXPECT_EQ(tonks(warm + Words{"whole"}).status, 1);
  // The third run starts from the first, because the second has failed.
  EXPECT_EQ(Table(tonks.path() / "whole/S_5e10/history.csv")["atoms_count"][0],
            Table(tonks.path() / "whole/S_4e10/history.csv")["atoms_count"].back());
  Child child = tonks.start(warm + Words{"broken"});
  await([&] { return exists(tonks.path() / "broken/S_5e10/history.csv"); });
  child.send(SIGTERM);
  EXPECT_EQ(child.wait().status, 3);
  EXPECT_THAT(cells_of(tonks.path() / "broken", "status").back(), testing::AnyOf("waiting", "stopped"));
  EXPECT_EQ(tonks(warm + Words{"broken"}).status, 1);
  EXPECT_EQ(contents(tonks.path() / "broken/sweep.csv"), contents(tonks.path() / "whole/sweep.csv"));
  EXPECT_TRUE(same_results(tonks.path() / "whole/S_6e10", tonks.path() / "broken/S_6e10"));
}

TEST(Sweep, AddsValuesWithoutRepeatingARunAndKeepsItsResultsUnlessItIsTold) {
  const Shell tonks;
  const auto sweep = [&](const char* values, const Words& more = {}) {
    return Words{"sweep", "plasma.toml", "--vary", std::string("species.electrons.temperature=") + values} +
           more;
  };
  ASSERT_EQ(tonks(sweep("[2 eV, 4 eV]")).status, 0);
  const std::filesystem::path folder = tonks.path() / "plasma.sweep";
  const std::string record = contents(folder / "temperature_4eV/run.json");
  tonks.expect_refused(sweep("[2 eV, 4 eV]"), "already holds results");
  ASSERT_EQ(tonks(sweep("[2 eV, 0.003 keV, 4 eV]", {"--resume"})).status, 0);
  EXPECT_EQ(contents(folder / "temperature_4eV/run.json"), record);
  EXPECT_THAT(cells_of(folder, "species.electrons.temperature"), ElementsAre("2", "3", "4"));
  EXPECT_EQ(std::stod(cells_of(folder, "kinetic_energy")[1]),
            Table(folder / "temperature_0.003keV/history.csv")["kinetic_energy"].back());
  const std::string table = contents(folder / "sweep.csv");
  tonks.expect_refused(sweep("[5 eV]", {"--resume"}), "would lose the run 'temperature_2eV'");
  tonks.expect_refused(sweep("[2 eV, 0.003 keV, 4 eV, 5 eV]", {"--resume", "--set", "numerics.shape=2"}),
                       "numerics.shape");
  EXPECT_EQ(contents(folder / "sweep.csv"), table);
  ASSERT_EQ(tonks(sweep("[4 eV]", {"--overwrite", "--set", "output.checkpoint={}"})).status, 0);
  tonks.expect_refused(sweep("[4 eV]", {"--overwrite", "--set", "start.from=plasma.sweep/temperature_4eV"}),
                       "from which the sweep starts");
  ASSERT_EQ(tonks(sweep("[4 eV]", {"--overwrite", "--set", "time.steps=3"})).status, 0);
  EXPECT_THAT(cells_of(folder, "step"), ElementsAre("3"));
}

TEST(Sweep, KeepsTheUnitsOfAListThatMixesKelvinAndElectronvolts) {
  const Shell tonks;
  ASSERT_EQ(tonks({"sweep", "plasma.toml", "--vary", "species.electrons.temperature=[9000 K, 2 eV]"}).status,
            0);
  EXPECT_THAT(cells_of(tonks.path() / "plasma.sweep", "species.electrons.temperature"),
              ElementsAre("9000 K", "2 eV"));
}

TEST(Sweep, KeepsTheRowsOfFinishedRunsIfItStopsBeforeItReachesThem) {
  const Shell tonks;
  const Words sweep{"sweep", "plasma.toml", "--jobs", "1", "--resume", "--vary"};
  ASSERT_EQ(tonks(sweep + Words{"time.steps=[3, 4]"}).status, 0);
  EXPECT_EQ(tonks(sweep + Words{"time.steps=[1000000000, 3, 4]", "--max-wall-time", "0.2s"}).status, 3);
  EXPECT_THAT(cells_of(tonks.path() / "plasma.sweep", "step"), ElementsAre("nan", "3", "4"));
}

TEST(Sweep, AWarmRunDoesNotStartFromADischargeThatHasGoneOut) {
  const Shell tonks(R"(grid = {cells = [8], size = [0.01]}
time = {step = 1e-10, steps = 30}
boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}
species.electrons = {particle = 'electron', density = 1e6, per_cell = 10}
species.ions = {particle = 'proton', density = 1e6, per_cell = 10}
gas.argon = {mass = '40 amu', temperature = '300 K', density = 1e10}
collisions.e = {species = 'electrons', gas = 'argon', cross_sections = 'builtin:argon', ions = 'ions'})");
  const Words sweep{"sweep", "plasma.toml", "--vary", "boundary.x_high.potential=[1000, 0, 0.001]",
                    "--resume"};
  ASSERT_EQ(tonks(sweep + Words{"--warm"}).status, 0);
  EXPECT_THAT(cells_of(tonks.path() / "plasma.sweep", "electrons_count"), ElementsAre("0", "80", "80"));
  EXPECT_THAT(tonks({"check", "plasma.toml", "--set", "start.from=plasma.sweep/potential_1000"}).err,
              HasSubstr("no particle of 'electrons' left"));
  tonks.expect_refused(sweep + Words{"--set", "output.checkpoint={}"}, "Add --warm");
}

TEST(Sweep, KeepsTextAsText) {
  const Shell tonks;
  const char* list = R"(constants.v_t=[-max(-n0, -6e5), "../$x"])";
  ASSERT_EQ(tonks({"sweep", "plasma.toml", "--output=-a b", "--vary", list}).status, 1);
  const Words rows = split(contents(tonks.path() / "-a b/sweep.csv"), '\n');
  EXPECT_THAT(rows.at(1), testing::AllOf(testing::StartsWith("v_t_-max-n0-6e5_"),
                                         HasSubstr(",\"'-max(-n0, -6e5)'\",finished,")));
  EXPECT_THAT(rows.at(2),
              testing::AllOf(testing::StartsWith("v_t_..x_"), HasSubstr(R"(,"""../$x""",failed,)")));
}

TEST(Sweep, RefusesBadArgumentsBeforeItWritesAnything) {
  const Shell tonks;
  tonks.expect_refused({"sweep", "plasma.toml"}, "needs --vary");
  for (const auto& [list, cause] :
       std::vector<std::pair<std::string, std::string>>{{"time.steps=1,2", "KEY=[A, B"},
                                                        {"time.steps=[]", "missing"},
                                                        {"time.steps=[1,,2]", "missing"},
                                                        {"time.steps=[1, 1]", "twice"},
                                                        {"time.stepz=[1, 2]", "Did you mean"},
                                                        {"constants.no=[1, 2]", "no such constant"}})
    tonks.expect_refused({"sweep", "plasma.toml", "--vary", list}, cause);
  tonks.expect_refused({"sweep", "plasma.toml", "--vary", "time.steps=[1]", "--vary", "time.steps=[2]"},
                       "twice");
  tonks.expect_refused({"sweep", "plasma.toml", "--vary", "time.steps=[1]", "--device", "tpu"},
                       "unknown device");
  EXPECT_FALSE(exists(tonks.path() / "plasma.sweep"));
  write_file(tonks.path() / "sweep.csv", "mine\n");
  tonks.expect_refused({"sweep", "plasma.toml", "--vary", "time.steps=[1]", "--output", ".", "--overwrite"},
                       "not from a sweep");
}

}  // namespace
}  // namespace tonks
