// The real program on a file system that behaves like NFS or Lustre.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>

#include <csignal>

#include "io/output/checkpoint.hpp"
#include "io/output/folder.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class NetworkDisk : public OnDevice {
 protected:
  [[nodiscard]] static Words run(const Words& more = {}) {
    return Words{"run", "plasma.toml", "--device", GetParam(), "--threads", "1", "--quiet", "--resume"} +
           more;
  }

  const Shell tonks_{busy_deck(1)};
  const fs::path folder_ = tonks_.path() / "plasma.out";
};
TONKS_ON_BOTH_DEVICES(NetworkDisk);

TEST_P(NetworkDisk, AnErrorAtTheEndOfACheckpointLeavesBothEarlierCheckpoints) {
  ASSERT_EQ(tonks_(run({"--output", "whole"})).status, 0);
  for (int stop = 0; stop < 2; ++stop) ASSERT_EQ(tonks_(run({"--max-wall-time", "0.000001s"})).status, 3);
  const std::vector<fs::path> good = find_checkpoints(folder_);
  ASSERT_EQ(good.size(), 2);
  for (const char* call : {"close", "fsync"}) {
    const Outcome outcome = tonks_(run(), with_failing(call, "*/checkpoint_*"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot write 'plasma.out/checkpoints/"), HasSubstr("quota")));
    EXPECT_EQ(recorded(folder_, "status"), "failed");
    EXPECT_EQ(find_checkpoints(folder_, true), good);
    for (const fs::path& file : good) EXPECT_NO_THROW(open_checkpoint(file));
  }
  ASSERT_EQ(tonks_(run()).status, 0);
  EXPECT_TRUE(same_results(tonks_.path() / "whole", folder_));
}

TEST_P(NetworkDisk, AnErrorAtTheEndOfAnyFileFailsTheRunAndNamesTheFile) {
  // This run has no checkpoint, so only its end can sync the results.
  const Words brief = run({"--set", "time.steps=3", "--set",
                           "output={formats=['vtk', 'openpmd'], particles={}, tracks.count=2, "
                           "histograms.h={species='ions', axes=['energy']}}"});
  for (const char* call : {"close", "fsync"}) {
    for (const auto& [name, ending] : {std::pair<std::string, std::string>{"run.json", "*"},
                                       {"deck.toml", "*"},
                                       {"history.csv", ""},
                                       {"fields.pvd", "*"},
                                       {"fields/fields_000003.vti", "*"},
                                       {"particles/ions/ions_000003.vtp", "*"},
                                       {"histograms/h/h_000003.vti", "*"},
                                       {"openpmd/openpmd_000003.h5", "*"},
                                       {"tracks/ions.csv", ""},
                                       {"tracks/ions.vtp", "*"}}) {
      fs::remove_all(folder_);
      const Outcome outcome =
          tonks_(brief, with_failing(call, std::string("*/").append(name).append(ending)));
      EXPECT_EQ(outcome.status, 1) << call << ' ' << name;
      EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot write 'plasma.out/" + name), HasSubstr("quota")));
      if (name == "run.json") continue;
      EXPECT_EQ(recorded(folder_, "status"), "failed");
    }
  }
}

TEST_P(NetworkDisk, ARunOnAnotherNodeIsKeptOutUntilTheFirstRunIsKilled) {
  // A lock on a folder has no effect on another node.
  const Words other_node = with_failing("flock", "*/plasma.out");
  const Words endless = run({"--set", "time.steps=1e9", "--set", "output={checkpoint.interval='0.2 s'}"});
  const Words replace{"run", "plasma.toml", "--overwrite", "--device", "cpu", "--set", "time.steps=1"};
  Child first = tonks_.start(endless, other_node);
  await([&] { return !find_checkpoints(folder_).empty(); });
  for (int attempt = 0; attempt < 2; ++attempt) {  // a refused run must not remove the lock file
    const Outcome second = tonks_(replace, other_node);
    EXPECT_EQ(second.status, 2);
    EXPECT_THAT(second.err, HasSubstr("another run is writing into 'plasma.out'"));
  }
  first.send(SIGKILL);
  EXPECT_EQ(first.wait().status, 128 + SIGKILL);
  EXPECT_TRUE(fs::is_regular_file(folder_ / kLockFile));
  EXPECT_EQ(tonks_(replace, other_node).status, 0);
  EXPECT_FALSE(fs::exists(folder_ / kLockFile));
}

TEST_P(NetworkDisk, WithoutLocksARunWarnsAndFinishes) {
  const Outcome outcome =
      tonks_(run({"--set", "time.steps=1"}), with_failing("flock lockf", "*/plasma.out*"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: cannot lock 'plasma.out/"));
  EXPECT_FALSE(fs::exists(folder_ / kLockFile));
}

TEST(FolderLock, ARefusedRunLeavesNothingBehind) {
  const Shell tonks;
  const fs::path folder = tonks.path() / "plasma.out";
  const Words run{"run", "plasma.toml", "--device", "cpu"};
  fs::create_directory(folder);
  {
    const Descriptor older_release(folder, O_RDONLY);
    ASSERT_EQ(flock(older_release.number(), LOCK_EX), 0);
    EXPECT_THAT(tonks(run).err, HasSubstr("another run is writing"));
    EXPECT_TRUE(fs::is_empty(folder));
  }
  write_file(folder / "history.csv", "mine");
  EXPECT_EQ(tonks(run).status, 2);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace tonks
