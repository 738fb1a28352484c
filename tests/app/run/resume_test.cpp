// A run that was broken off and resumed is the run that was not.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "app/run/run.hpp"
#include "core/base/error.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/vtk_images.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Resume : public OnDevice {
 protected:
  /// A copy of a finished run, which goes on from its last checkpoint but one.
  fs::path killed_copy(const fs::path& folder) {
    fs::path copy = scratch() / "copy.out";
    fs::remove_all(copy);
    fs::copy(folder, copy, fs::copy_options::recursive);
    as_if_killed(copy);
    return copy;
  }

  std::string refused_resume(const fs::path& folder, const Overrides& overrides = {}) {
    return usage_error_of([&] { resume(folder, overrides); });
  }
};
TONKS_ON_BOTH_DEVICES(Resume);

void spoil(const fs::path& file, std::size_t at) {
  std::string bytes = contents(file);
  bytes.at(at) = static_cast<char>(bytes[at] ^ 0x10);
  write_file(file, bytes);
}

TEST_P(Resume, GivesTheSameBitsInEveryFileOnAnotherThreadCount) {
  const std::vector<Overrides> methods{{},
                                       {"numerics.precision=double", "numerics.shape=2"},
                                       {"fields.external_B=[0, 0, '0.01 * cos(1e9 * t)']"}};
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    for (const Overrides& method : {methods[0], methods[1 + dimensions % 2]}) {
      const fs::path whole = run_deck(busy_deck(dimensions), method, 1);
      const Table history(whole / "history.csv");
      for (const char* column : {"e_ionization", "i_backward", "electrons_emitted_x_low", "x_low_charge"})
        EXPECT_NE(history[column].back(), 0) << column;
      const fs::path broken = killed_copy(whole);
      write_file(broken / "fields/fields_000040.vti", "from before the checkpoint");
      EXPECT_TRUE(resume(broken, method, 3));
      EXPECT_EQ(contents(broken / "fields/fields_000040.vti"), "from before the checkpoint");
      fs::copy(whole / "fields/fields_000040.vti", broken / "fields", fs::copy_options::overwrite_existing);
      EXPECT_TRUE(same_results(whole, broken)) << dimensions << testing::PrintToString(method);
    }
  }
}

TEST_P(Resume, AfterAStopAtEveryStepDropsWhatTheStopsWrote) {
  for (const auto& [dimensions, steps] : {std::pair{1, 45}, {2, 6}}) {
    const Overrides brief{"time.steps=" + std::to_string(steps), "output.fields.every=10",
                          "output.histograms.eepf.every=9"};
    const fs::path whole = run_deck(busy_deck(dimensions), brief);
    const fs::path broken = scratch() / std::to_string(dimensions);
    int stops = 0;
    while (!resume(broken, brief, 2, 1e-9)) {
      ASSERT_EQ(recorded(broken, "status"), "stopped");
      ASSERT_EQ(Table(broken / "history.csv")["step"].back(), ++stops);
    }
    EXPECT_EQ(stops, steps - 1);
    EXPECT_TRUE(same_results(whole, broken));
  }
}

TEST_P(Resume, ExtendsARunAndDropsItsFormerEnd) {
  const Overrides plain{"output.fields.average=1", "output.maps={}", "output.histograms.eepf.average=3"};
  const fs::path whole = run_deck(
      busy_deck(2), plain + Overrides{"time.steps=200", "output.tracks={particles=[0, 5], every=10}"});
  const fs::path longer = run_deck(
      busy_deck(2), plain + Overrides{"time.steps=73", "output.tracks={particles=[0, 5], every=10}"});
  EXPECT_TRUE(
      resume(longer, plain + Overrides{"time.steps=200", "output.tracks={particles=[0, 5], every=10}"}));
  EXPECT_TRUE(same_results(whole, longer));
}

TEST_P(Resume, MayChangeTheOutputAndLosesNoColumn) {
  const fs::path whole = run_deck(busy_deck(1), {"output.history.probes.old=['1 mm']"});
  const fs::path changed = killed_copy(whole);
  EXPECT_TRUE(resume(changed, {"output.history.probes.new=['1 mm']", "output.particles.every=20",
                               "output.histograms.eepf.bins=7", "output.histograms.hits.bins=7"}));
  EXPECT_EQ(recorded(changed, "state_hash"), recorded(whole, "state_hash"));
  EXPECT_THAT(recorded(changed, "warnings"), HasSubstr("output.histograms.eepf: the checkpoint lacks"));
  EXPECT_THAT(recorded(changed, "warnings"), HasSubstr("output.histograms.hits: the checkpoint lacks"));
  EXPECT_THAT(refused_resume(changed, {"output.history.probes.new=['2 mm']"}), HasSubstr("has moved"));
  const Table history(changed / "history.csv");
  EXPECT_TRUE(std::isnan(history["new_potential"][0]));
  EXPECT_EQ(history["new_potential"].back(), Table(whole / "history.csv")["old_potential"].back());
  EXPECT_EQ(contents(changed / "history_before_000073.csv"), contents(whole / "history.csv"));
  EXPECT_EQ(read_series(changed / "particles/ions.pvd").size(), 6);  // 0, 50, and 80 to 140
}

TEST_P(Resume, RefusesAnotherPhysicsByItsKeyAndTouchesNothing) {
  const fs::path whole = run_deck(busy_deck(1));
  const fs::path broken = killed_copy(whole);
  for (const std::string change :
       {"time.step=1e-11", "numerics.seed=1", "species.ions.subcycle=2", "gas.argon.pressure=31 Pa",
        "boundary.x_high.potential=1", "output.tracks.count=7"})
    EXPECT_THAT(refused_resume(broken, {change}), HasSubstr(change.substr(0, change.find('='))));
  EXPECT_THAT(refused_resume(broken, {"constants.area=2"}), HasSubstr("boundary.x_low.capacitance"));
  EXPECT_THAT(refused_resume(broken, {"time.steps=72"}), HasSubstr("is at step 73 already"));
  EXPECT_EQ(contents(broken / "history.csv"), contents(whole / "history.csv"));
  EXPECT_TRUE(resume(broken, {"time.step=20 ps", "numerics.seed=0"})) << "the same in other words";
}

TEST_P(Resume, RefusesADataFileThatHasChangedAlsoInTheFolderItself) {
  write_file(scratch() / "test.toml", thermal_deck({16}));
  write_file(scratch() / "one.csv", "x,vx\n1e-5,1e5\n");
  const Overrides listed{"species.more={particle='electron', file='one.csv', weight=1}"};
  ASSERT_FALSE(resume(scratch(), listed, 1, 1e-9));
  write_file(scratch() / "one.csv", "x,vx\n1e-5,2e5\n");
  EXPECT_THAT(refused_resume(scratch(), listed), HasSubstr("one.csv' has changed"));
}

TEST_P(Resume, NeverCostsAFinishedRunItsResults) {
  const fs::path folder = run_deck(thermal_deck({16}), {"output.particles={}"});
  EXPECT_THAT(refused_resume(folder, {"output.particles={}", "time.steps=10"}), HasSubstr("--overwrite"));
  EXPECT_THAT(refused_resume(folder, {"time.steps=30"}), HasSubstr("--overwrite"));
  EXPECT_TRUE(resume(folder, {"output.particles={}", "time.steps=30", "output.checkpoint={}"}));
  EXPECT_TRUE(resume(folder, {"time.steps=40"}));
  EXPECT_EQ(read_series(folder / "particles/electrons.pvd").size(), 2) << "the steps 0 and 30";
}

TEST_P(Resume, TellsOfAHistoryThatWasEditedOrCutAndRepeatsEarlierWarnings) {
  const Overrides coarse{"grid.size=['300 * debye']", "time.steps=2200",
                         "output={checkpoint.every=1100, history.every=1}"};
  const fs::path whole = run_deck(thermal_deck({16}), coarse);
  const std::string history = contents(whole / "history.csv");
  const std::size_t second_row = history.find("\n1,") + 1;
  const fs::path copy = killed_copy(whole);
  write_file(copy / "history.csv",
             "\xEF\xBB\xBF" + history.substr(0, second_row) + "# mine\r\n" + history.substr(second_row));
  fs::remove(copy / "run.json");
  EXPECT_TRUE(resume(copy, coarse));
  EXPECT_EQ(contents(copy / "history.csv"), history);
  EXPECT_THAT(recorded(copy, "warnings"),
              testing::AllOf(HasSubstr("history_before_001100.csv"), HasSubstr("nothing drives")));

  write_file(killed_copy(whole) / "history.csv", history.substr(0, second_row));
  EXPECT_TRUE(resume(copy, coarse));
  EXPECT_THAT(recorded(copy, "warnings"), HasSubstr("has lost 1099 rows"));
}

TEST_P(Resume, UsesTheCheckpointBeforeADamagedOne) {
  const Overrides often{"output.checkpoint.every=100"};
  const fs::path whole = run_deck(busy_deck(1), often);
  const fs::path broken = killed_copy(whole);
  const fs::path last = broken / "checkpoints/checkpoint_000140.h5";
  fs::copy(whole / "checkpoints" / last.filename(), last);
  fs::resize_file(last, fs::file_size(last) / 2);
  EXPECT_TRUE(resume(broken, often));
  EXPECT_THAT(recorded(broken, "warnings"), HasSubstr("checkpoint_000140.h5' is damaged"));
  EXPECT_TRUE(same_results(whole, broken));

  write_file(find_checkpoints(killed_copy(whole)).at(0), "");
  EXPECT_THAT(refused_resume(broken, often), HasSubstr("there is none before it"));
}

TEST_P(Resume, NeverTakesAFlippedBitForData) {
  const Overrides brief{"time.steps=4", "output.checkpoint.every=2"};
  const fs::path whole = run_deck(busy_deck(1), brief);
  std::mt19937 random(3);
  int noticed = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const fs::path broken = killed_copy(whole);
    const fs::path file = find_checkpoints(broken).at(0);
    spoil(file, random() % fs::file_size(file));
    const std::string outcome = refused_resume(broken, brief);
    noticed += outcome.find("is damaged") != std::string::npos ? 1 : 0;
    // The bit may have been in unused space.
    ASSERT_TRUE(outcome.find("is damaged") != std::string::npos || same_results(whole, broken)) << outcome;
  }
  EXPECT_GT(noticed, 20);
}

TEST_P(Resume, OpensTheStoredCheckpointsOfEachFormat) {
  EXPECT_TRUE(
      fs::exists(beside_program("fixtures/format_" + std::to_string(kCheckpointVersion) + "_single")));
  for (const fs::directory_entry& stored : fs::directory_iterator(beside_program("fixtures"))) {
    // WarmStart.AStoredStudyGoesOn opens the stored studies.
    if (!stored.is_directory() || stored.path().string().ends_with("_study")) continue;
    const fs::path folder = scratch() / stored.path().filename();
    fs::copy(stored, folder, fs::copy_options::recursive);
    const fs::path fresh = run_deck(contents(folder / "deck.toml"));
    EXPECT_TRUE(resume(folder));
    EXPECT_EQ(recorded(folder, "warnings"), "[]");
    const std::vector<std::string> lines = split(contents(folder / "history.csv"), '\n');
    std::size_t number = 0;
    for (const std::string& line : split(contents(stored.path() / "history.csv"), '\n'))
      EXPECT_THAT(lines.at(number++), testing::StartsWith(line));
    // Another machine or release may round in another way, and so let a particle more or less collide.
    const Table expected(fresh / "history.csv");
    const Table found(folder / "history.csv");
    EXPECT_EQ(found["ions_number"].front(), expected["ions_number"].front());
    for (const char* column : {"electrons_count", "ions_count", "total_energy", "x_low_charge", "e_elastic",
                               "electrons_absorbed_energy_x_low"})
      EXPECT_NEAR(found[column].back() / expected[column].back(), 1, 0.01) << column;
    for (const auto& [series, array] : {std::pair{"fields", "electrons_temperature"},
                                        {"fields", "e_ionization_rate"},
                                        {"maps/rf", "ions_density"},
                                        {"histograms/hits", "particles"},
                                        {"histograms/eepf", "particles"}}) {
      const auto total = [index = std::string(series) + ".pvd", name = array](const fs::path& run) {
        const std::vector<double> values = read_image_array(read_series(run / index).back().file, name);
        return std::accumulate(values.begin(), values.end(), 0.0);
      };
      EXPECT_NEAR(total(folder), total(fresh), 0.01 * total(fresh)) << series;
    }
  }
}

TEST(Checkpoint, OfALaterFormatIsRefusedAsSuch) {
  EXPECT_THAT([] { open_checkpoint(beside_program("fixtures/format_999.h5")); },
              testing::ThrowsMessage<UsageError>(HasSubstr("has format 999")));
}

class Handover : public Resume {};
INSTANTIATE_TEST_SUITE_P(On, Handover, testing::Values("gpu"), backend_name);

TEST_P(Handover, ACheckpointGoesToTheCpuAndBack) {
  const Overrides brief{"time.steps=4"};
  const fs::path whole = run_deck(busy_deck(2), brief);
  const fs::path shared = scratch() / "shared.out";
  RunListener silent;
  for (int turn = 0; !tonks::run_deck({.deck = {scratch() / "test.toml", brief},
                     .output = shared,
                     .device = turn % 2 == 0 ? "gpu" : "cpu",

                     .resume = true,
                     .max_wall_seconds = 1e-9},
                                      silent);)
    ++turn;
  EXPECT_EQ(recorded(shared, "device"), "cpu");
  for (const char* column : {"electrons_count", "total_energy", "x_low_charge", "e_elastic"})
    EXPECT_NEAR(Table(shared / "history.csv")[column].back() / Table(whole / "history.csv")[column].back(), 1,
                1e-3)
        << column;
}

}  // namespace
}  // namespace tonks

#ifdef __SANITIZE_ADDRESS__
// HDF5 loses the memory of an object's header that it finds damaged.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }
#endif
