#include "io/output/folder.hpp"

#include <gtest/gtest.h>

#include <set>

#include "app/cli/process.hpp"
#include "core/base/error.hpp"
#include "io/output/run_record.hpp"
#include "io/output/series.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

std::set<std::string> files_in(const fs::path& folder) {
  std::set<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.insert(fs::relative(entry.path(), folder));
  }
  return files;
}

TEST(Folder, OverwriteRemovesOnlyWhatTheProgramWrites) {
  const ScratchFolder scratch;
  const fs::path& folder = scratch.path();
  const auto touch = [](const fs::path& file) { write_file(file, "x"); };
  Series(folder, "fields", "vti").add(1234567, 0, touch);
  Series(folder / "particles", "ions", "vtp").add(5, 0, touch);
  Series(folder / "histograms", "h", "vti").add(5, 0, touch);
  for (const char* name : {"deck.toml", "history.csv", "fields/fields_000009.vti.partial"})
    touch(folder / name);
  write_run_record(folder / "run.json", {});
  fs::create_directory(folder / "particles/mine");
  const std::set<std::string> mine{"notes.txt",          "fields/slice.vti",     "fields/fields_1.vti",
                                   "particles/mine.pvd", "particles/mine/a.vtp", "particles/ions/ions.png"};
  for (const std::string& name : mine) touch(folder / name);

  const std::set<std::string> before = files_in(folder);
  EXPECT_THROW(claim_folder(folder, {}, Results::refuse), UsageError);
  EXPECT_THROW(claim_folder(folder, {"particles/mine.pvd"}, Results::remove), UsageError);
  EXPECT_EQ(files_in(folder), before);
  claim_folder(folder, {}, Results::remove);
  EXPECT_EQ(files_in(folder), mine);
  EXPECT_FALSE(fs::exists(folder / "histograms"));
  EXPECT_NO_THROW(claim_folder(folder, {}, Results::refuse));
}

TEST(Folder, OverwriteRemovesTheFilesThatTheRecordListsButNoneOutside) {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "out";
  fs::create_directories(folder / "tracks");
  for (const char* name : {"out/start.csv", "out/mine.csv", "out/tracks/s.csv", "outside"})
    write_file(scratch.path() / name, "x");
  write_run_record(folder / "run.json",
                   {.files = {"start.csv", "tracks/s.csv", "../outside", scratch.path() / "outside"}});
  claim_folder(folder, {}, Results::remove);
  EXPECT_EQ(files_in(scratch.path()), (std::set<std::string>{"out/mine.csv", "outside"}));
}

TEST(Folder, ACopyNeverReplacesAFileOfTheUsers) {
  const ScratchFolder scratch;
  write_file(scratch.path() / "start.csv", "mine");
  EXPECT_THROW(claim_folder(scratch.path(), {}, Results::remove, {{"start.csv", "start.csv", "else"}}),
               UsageError);
  EXPECT_TRUE(
      claim_folder(scratch.path(), {}, Results::remove, {{"start.csv", "start.csv", "mine"}}).empty());
  EXPECT_EQ(read_file(scratch.path() / "start.csv", 100), "mine");
}

TEST(Folder, AFileOfTheUsersWithTheNameOfAResultIsNeverReplaced) {
  for (const char* name : {"deck.toml", "history.csv", "run.json", "fields.pvd"}) {
    const ScratchFolder scratch;
    write_file(scratch.path() / name, "{}");
    EXPECT_THROW(claim_folder(scratch.path(), {"fields.pvd"}, Results::remove), UsageError);
    EXPECT_EQ(read_file(scratch.path() / name, 100), "{}");
  }
}

}  // namespace
}  // namespace tonks
