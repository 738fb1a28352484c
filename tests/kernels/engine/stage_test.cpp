// What a new stage cannot forget.
#include "kernels/engine/stage.hpp"

#include <gtest/gtest.h>

#include "io/output/checkpoint.hpp"
#include "kernels/backend/devices.hpp"
#include "tests/support/on_device.hpp"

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

class StageState : public OnDevice {};
TONKS_ON_BOTH_DEVICES(StageState);

TEST_P(StageState, ACheckpointOpensAfterTheEstimateOfTheSpeedsHasChanged) {
  Problem problem = thermal_problem({20}, {"boundary={x_low.field='conductor', x_high.field='conductor'}"});
  const FinishedRun whole(device(), problem);
  Simulation first(device(), problem);
  first.advance(problem.steps / 2);
  write_checkpoint(scratch(), first.step(), [&](Archive& archive) { first.save(archive); });

  Problem changed = problem;
  changed.species[0].estimates.fastest_drift = 2e8;
  ASSERT_NE(Simulation(device(), changed).populations()[0].sum_range.largest_square,
            first.populations()[0].sum_range.largest_square);
  const auto checkpoint = open_checkpoint(find_checkpoints(scratch()).at(0));
  Simulation second(device(), changed, {.checkpoint = checkpoint.get()});
  struct : Observer {
    void history(const HistoryRow& row) override { energy = row.species[0].at_surfaces[0].energy; }
    double energy = 0;
  } last;
  second.advance(problem.steps, last);
  EXPECT_GT(last.energy, 0);
  EXPECT_EQ(last.energy, whole.rows.back().species[0].at_surfaces[0].energy);
}

}  // namespace
}  // namespace tonks
