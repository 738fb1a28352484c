// A run knows its own files from the user's files, also after some of them are lost.
#include <gmock/gmock.h>

#include "app/run/run.hpp"
#include "core/base/error.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class OwnFiles : public OnDevice {
 protected:
  /// Runs the last deck into a folder.
  void overwrite(const fs::path& folder, const Overrides& overrides) const {
    RunListener silent;
    tonks::run_deck({.deck = {scratch() / "test.toml", overrides},
                     .output = folder,
                     .device = GetParam(),
                     .threads = 1,
                     .overwrite = true},
                    silent);
  }

  const Overrides tracks_{"output.tracks={count=2, every=1}", "output.checkpoint={}"};
  const Overrides longer_ = tracks_ + Overrides{"time.steps=30"};
};
TONKS_ON_BOTH_DEVICES(OwnFiles);

TEST_P(OwnFiles, AUsersFileWithTheNameOfAResultIsRefusedInAFolderWithoutARun) {
  write_file(scratch() / "test.toml", busy_deck(1));
  const fs::path folder = scratch() / "out";
  for (const char* name :
       {"fields/fields_000000.vti", "fields/fields_000007.vti", "fields/fields_000000.vti.partial",
        "particles/ions/ions_000000.vtp", "particles/ions", "histograms/eepf/eepf_000000.vti",
        "maps/rf/rf_000100.vti", "openpmd/openpmd_000000.h5", "checkpoints/checkpoint_000073.h5.partial",
        "tracks/ions.csv", "history.csv.partial"}) {
    fs::remove_all(folder);
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, "mine");
    EXPECT_THAT([&] { overwrite(folder, {}); }, testing::ThrowsMessage<UsageError>(HasSubstr(name)));
    EXPECT_EQ(contents(folder / name), "mine");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  }
}

TEST_P(OwnFiles, AUsersSeriesSurvivesOverwrite) {
  const fs::path folder = run_deck(thermal_deck({16}));
  fs::create_directories(folder / "particles/mine");
  write_file(folder / "particles/mine/mine_000000.vtp", "mine");
  overwrite(folder, {});
  EXPECT_EQ(contents(folder / "particles/mine/mine_000000.vtp"), "mine");
}

TEST_P(OwnFiles, TracksAreKnownWithoutTheRecord) {
  const fs::path whole = run_deck(thermal_deck({16}), longer_);
  const fs::path folder = run_deck(thermal_deck({16}), tracks_);
  fs::remove(folder / "run.json");
  EXPECT_TRUE(resume(folder, longer_));
  EXPECT_EQ(contents(folder / "tracks/electrons.csv"), contents(whole / "tracks/electrons.csv"));
  EXPECT_EQ(recorded(folder, "warnings"), "[]");
  fs::remove(folder / "run.json");
  overwrite(folder, longer_);
  EXPECT_TRUE(same_results(whole, folder));
}

TEST_P(OwnFiles, AResumeWarnsOfTracksThatWereLostCutOrEdited) {
  const auto warnings_after = [&](const std::function<void(const fs::path&)>& change) {
    const fs::path folder = run_deck(thermal_deck({16}), tracks_);
    change(folder / "tracks/electrons.csv");
    EXPECT_TRUE(resume(folder, longer_));
    return recorded(folder, "warnings");
  };
  // Two particles have a row at each of the steps 0 to 19.
  EXPECT_THAT(warnings_after([](const fs::path& file) { fs::remove(file); }),
              HasSubstr("tracks/electrons.csv has lost 40 rows from before step 20"));
  EXPECT_THAT(
      warnings_after([](const fs::path& file) { fs::resize_file(file, contents(file).find("\n5,") + 9); }),
      HasSubstr("has lost 30 rows"));
  EXPECT_THAT(warnings_after([](const fs::path& file) { write_file(file, contents(file) + "# mine\n"); }),
              HasSubstr("is kept as tracks/electrons_before_000020.csv"));
}

TEST_P(OwnFiles, ACheckpointWithoutTheNumberOfRowsStillShowsALostTable) {
  const fs::path folder = scratch() / "stored";
  fs::copy(beside_program("fixtures/format_1_single"), folder, fs::copy_options::recursive);
  write_file(scratch() / "test.toml", contents(folder / "deck.toml"));
  fs::remove(folder / "run.json");
  fs::remove(folder / "tracks/ions.csv");
  EXPECT_TRUE(resume(folder));
  EXPECT_THAT(recorded(folder, "warnings"), testing::AllOf(HasSubstr("tracks/ions.csv has lost its rows"),
                                                           testing::Not(HasSubstr("electrons.csv"))));
}

}  // namespace
}  // namespace tonks
