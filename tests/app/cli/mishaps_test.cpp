// Signals, kills and machines that run out, against the real program.
#include <fcntl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstdio>
#include <random>
#include <thread>

#include "app/cli/stop_request.hpp"
#include "app/cli/wall_time.hpp"
#include "core/base/error.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/folder.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class Mishap : public OnDevice {
 protected:
  [[nodiscard]] static Words run(const Overrides& overrides = {}) {
    return with_keys({"run", "plasma.toml", "--device", GetParam(), "--threads", "1", "--quiet", "--resume"},
                     overrides);
  }

  /// A run that only a signal ends, with few files.
  [[nodiscard]] static Words endless() {
    return run({"time.steps=1e9", "output={history.every=50, checkpoint.interval='0.2 s'}"});
  }

  [[nodiscard]] std::string newest() const {
    const std::vector<fs::path> files = find_checkpoints(folder_);
    return files.empty() ? "" : files.front().string();
  }

  void await_checkpoint() const {
    const std::string before = newest();
    await([&] { return newest() != before; });
  }

  const Shell tonks_{busy_deck(1)};
  const fs::path folder_ = tonks_.path() / "plasma.out";
};
TONKS_ON_BOTH_DEVICES(Mishap);

TEST_P(Mishap, ASignalOrTheWallTimeStopsWithACheckpointAndStatus3) {
  for (const auto& [signal, name] :
       {std::pair{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}, {SIGXCPU, "SIGXCPU"}}) {
    Child child = tonks_.start(endless());
    await_checkpoint();
    child.send(signal);
    const Outcome outcome = child.wait();
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(name), HasSubstr("--resume")));
    EXPECT_EQ(outcome.err.find("starts from the beginning") != std::string::npos, signal == SIGTERM);
    EXPECT_EQ(recorded(folder_, "status"), "stopped");
    EXPECT_THAT(newest(), testing::EndsWith(recorded(folder_, "steps") + ".h5"));
  }
  EXPECT_EQ(tonks_(endless() + Words{"--max-wall-time", "0.1s"}).status, 3);
  EXPECT_EQ(find_checkpoints(folder_, true).size(), 2);
}

TEST(StopRequestDeathTest, ASecondInterruptEndsTheProgramAtOnce) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const StopRequest request;
  std::raise(SIGINT);
  EXPECT_EQ(StopRequest::signal(), "SIGINT");
  EXPECT_EXIT(std::raise(SIGINT), testing::KilledBySignal(SIGINT), "");
}

TEST(WallTime, IsReadAsSchedulersAndPeopleWriteIt) {
  for (const char* text :
       {"23h30m", "23:30:00", "1410m", "23.5H", "0d84600s", "1410", "1409:60", "0-23:30", "0-23:30:00"})
    EXPECT_EQ(parse_wall_time(text), 84600) << text;
  EXPECT_EQ(parse_wall_time("1-00:00:00"), 86400);
  EXPECT_EQ(parse_wall_time("2-12"), 216000);
  EXPECT_EQ(parse_wall_time("23:30"), 1410);
  EXPECT_GT(parse_wall_time("UNLIMITED"), 1e300);
  for (const char* text : {"", "0", "0s", "0-00:00:00", "-1", "-1h", "30m1h", "1hour", "1-", "1--2", "1-2-3",
                           "1:", "1::2", "1:2:3:4", "1-1:2:3:4", "1:2-3", "1d-2"})
    EXPECT_THROW(parse_wall_time(text), UsageError) << text;
}

TEST_P(Mishap, AfterAKillAtAnyMomentTheSeriesOpenAndTheRunGoesOn) {
  // Files and checkpoints take most of this run's time. A GPU's start takes most of its own, so it gets fewer
  // kills.
  const Words often = run({"time.steps=60", "output.checkpoint.every=3", "output.particles.every=4",
                           "output.fields.every=4", "output.fields.average=6"});
  ASSERT_EQ(tonks_(often + Words{"--output", "whole"}).status, 0);
  const double loop_seconds = std::stod(recorded(tonks_.path() / "whole", "loop_seconds"));
  std::mt19937 random(9);
  for (int kills = 0; kills < (GetParam() == "cpu" ? 100 : 6);) {
    const auto written = [&] {
      std::error_code absent;
      return fs::last_write_time(folder_ / "run.json", absent);
    };
    const auto before = written();
    Child child = tonks_.start(often);
    await([&] { return written() != before; });
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::uniform_real_distribution(0.0, 0.3 * loop_seconds)(random)));
    child.send(SIGKILL);
    const Outcome outcome = child.wait();
    ASSERT_TRUE(outcome.status == 0 || outcome.status == 128 + SIGKILL) << outcome.err;
    kills += outcome.status == 0 ? 0 : 1;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.path().extension() != ".pvd") continue;
      for (const SeriesEntry& listed : read_series(entry.path()))
        ASSERT_EQ(VtkFile(listed.file).time, listed.time);
    }
    if (recorded(folder_, "status") != "finished") continue;
    fs::remove(folder_ / kLockFile);  // the kill may have come just after the last run.json
    ASSERT_TRUE(same_results(tonks_.path() / "whole", folder_));
    fs::remove_all(folder_);
  }
  ASSERT_EQ(tonks_(often).status, 0);
  EXPECT_TRUE(same_results(tonks_.path() / "whole", folder_));
}

TEST_P(Mishap, AFullDiskIsStatus1AndLeavesTheLastCheckpoint) {
  ASSERT_EQ(tonks_(run() + Words{"--output", "whole"}).status, 0);
  ASSERT_EQ(tonks_(run() + Words{"--max-wall-time", "0.000001s"}).status, 3);
  // The shell's limit on the size of files stands in for the disk. Only a checkpoint is larger.
  const Outcome outcome = tonks_(run(), with_ulimit("-f " + std::to_string(fs::file_size(newest()) / 512)));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("cannot write 'plasma.out/checkpoints/"), HasSubstr("File too large")));
  EXPECT_EQ(recorded(folder_, "status"), "failed");
  EXPECT_EQ(find_checkpoints(folder_, true).size(), 1);
  ASSERT_EQ(tonks_(run()).status, 0);
  EXPECT_TRUE(same_results(tonks_.path() / "whole", folder_));
}

TEST_P(Mishap, ASecondRunIsKeptOutAndALostFolderIsStatus1) {
  Child child = tonks_.start(endless());
  await_checkpoint();
  const Outcome second = tonks_({"run", "plasma.toml", "--overwrite", "--device", "cpu"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("another run is writing into 'plasma.out'"));
  fs::rename(folder_, tonks_.path() / "moved");
  const Outcome outcome = child.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("No such file or directory"));
  EXPECT_EQ(recorded(folder_, "status"), "failed");
  EXPECT_NO_THROW(open_checkpoint(find_checkpoints(tonks_.path() / "moved").at(0)));
}

TEST_P(Mishap, ARunLeavesAloneAnotherThatHasTakenItsFoldersName) {
  Child child = tonks_.start(endless());
  await_checkpoint();
  ASSERT_EQ(tonks_(run() + Words{"--output", "other"}).status, 0);
  fs::copy(tonks_.path() / "other", tonks_.path() / "copy", fs::copy_options::recursive);
  ASSERT_EQ(renameat2(AT_FDCWD, folder_.c_str(), AT_FDCWD, (tonks_.path() / "copy").c_str(), RENAME_EXCHANGE),
            0);
  EXPECT_EQ(child.wait().status, 1);
  EXPECT_TRUE(same_results(tonks_.path() / "other", folder_));
}

TEST_P(Mishap, MemoryThatRunsOutIsStatus1AndLeavesTheLastCheckpoint) {
  const bool gpu = GetParam() == "gpu";
  if (!gpu && !kCanCapMemory) GTEST_SKIP() << "this build cannot run under a cap on memory";
  // On a GPU the test itself takes nearly all the memory.
  const Buffer<u64> taken(device(), gpu ? static_cast<i64>(device().free_bytes() - 1.5e9) / 8 : 0);
  const Outcome outcome =
      tonks_(run({"source.pairs.rate=t > 1.6e-9 ? 1e32 : 1e24"}), gpu ? Words{} : with_ulimit("-v 1500000"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(recorded(folder_, "error"), HasSubstr("out of memory"));
  EXPECT_THAT(newest(), testing::EndsWith("73.h5"));
  EXPECT_NO_THROW(open_checkpoint(newest()));
}

}  // namespace
}  // namespace tonks
