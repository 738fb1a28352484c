// What a new stage cannot forget.
#include "kernels/engine/stage.hpp"

#include <gtest/gtest.h>

#include "kernels/backend/devices.hpp"

namespace tonks {
namespace {

struct NewStage {
  static constexpr const char* kName = "a new feature";
  static bool is_active(const Problem& problem) { return problem.steps > 0; }
  static i64 bytes(const RunContext& /*run*/) { return 24; }
  void serialize(Archive& /*archive*/, i64 /*step*/) {}
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}
};

struct SupportedStage : NewStage {
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
};

struct WithoutMemory : NewStage {
  static void bytes() = delete;
};
struct WithoutCheckpoint : NewStage {
  void serialize() = delete;
};
struct WithoutRankSums : NewStage {
  void add_rank_sums() = delete;
};
struct WithoutRecording : NewStage {
  void record_history() = delete;
};
struct WithoutReading : NewStage {
  void read_history() = delete;
};

static_assert(Stage<NewStage> && Stage<SupportedStage>);
static_assert(!Stage<WithoutMemory> && !Stage<WithoutCheckpoint> && !Stage<WithoutRankSums> &&
              !Stage<WithoutRecording> && !Stage<WithoutReading>);

using TwoStages = StageSet<SupportedStage, NewStage>;

TEST(StageSet, AnActiveStageKeepsADeckFromThePersistentKernelUnlessItSaysOtherwise) {
  EXPECT_EQ(TwoStages::persistent_obstacle({.steps = 1}), "the deck has a new feature");
  EXPECT_EQ(TwoStages::persistent_obstacle({.steps = 0}), std::nullopt);
  EXPECT_EQ(StageSet<SupportedStage>::persistent_obstacle({.steps = 1}), std::nullopt);
}

TEST(StageSet, CountsTheMemoryOfEveryStage) {
  const Problem problem;
  EXPECT_EQ(TwoStages::bytes({problem, *open_cpu(1)}), 48);
}

TEST(StageSet, ThrowsForAStageThatIsListedButNotCreated) {
  TwoStages stages;
  int visits = 0;
  const auto count = [&](auto& /*stage*/) { ++visits; };
  stages.create<NewStage>();
  EXPECT_THROW(stages.for_each(count), std::bad_optional_access);
  stages.create<SupportedStage>();
  stages.for_each(count);
  EXPECT_EQ(visits, 2);
}

}  // namespace
}  // namespace tonks
