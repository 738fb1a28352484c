// Same deck, same device: same bits.
#include <fmt/format.h>

#include <random>

#include "tests/support/busy_run.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

const Overrides kIons{
    "species.ions={particle='proton', density='n0 * (1 + x / L)', temperature='30 eV', per_cell=3.3, "
    "loading='quiet'}"};

class SameBits : public OnDevice {};
TONKS_ON_BOTH_DEVICES(SameBits);

TEST_P(SameBits, ForAnyThreadsTilesSortsAndInstructionSet) {
  std::mt19937 random(4);
  for (const std::vector<int>& cells : awkward_grids()) {
    SCOPED_TRACE(testing::PrintToString(cells));
    const Problem problem =
        thermal_problem(cells, {kIons[0], "species.electrons.temperature=50 eV", "time.steps=12"});
    const FinishedRun expected(device(), problem);
    for (int trial = 0; trial < 3; ++trial) {
      const TileShape tiles{1 << random() % 4, static_cast<int>(random() % 3), i64{16} << random() % 8, 0};
      const auto other = open({tiles, 1 + random() % 9, static_cast<InstructionSet>(trial)}, 1 + 2 * trial);
      const FinishedRun found(*other, problem);
      ASSERT_EQ(found.hash(), expected.hash()) << tiles.cells << ' ' << tiles.halo;
      ASSERT_EQ(found.numbers(), expected.numbers());
    }
  }
}

TEST_P(SameBits, WithEveryMethodAndPush) {
  std::mt19937 random(7);
  const std::vector<Overrides> pushes{
      {},
      {"fields.external_B=[0, '0.02 * x / L', 0.01]", "species.ions.subcycle=2"},
      {"numerics.relativistic=true", "numerics.smoothing=2"}};
  for (const Overrides& method : all_methods()) {
    for (const std::vector<int>& cells : {std::vector{61}, {23, 14}, {9, 7, 11}}) {
      const Overrides overrides = kIons + method + pushes[random() % 3] +
                                  Overrides{"species.electrons.temperature=50 eV", "time.steps=5"};
      SCOPED_TRACE(testing::PrintToString(overrides) + testing::PrintToString(cells));
      const Problem problem = thermal_problem(cells, overrides);
      const TileShape tiles{1 << random() % 3, static_cast<int>(random() % 2), 64, 0};
      const auto other = open({tiles, 1 + random() % 4, static_cast<InstructionSet>(random() % 3)}, 3);
      const FinishedRun expected(device(), problem);
      const FinishedRun found(*other, problem);
      ASSERT_EQ(found.hash(), expected.hash());
      ASSERT_EQ(found.numbers(), expected.numbers());
    }
  }
}

TEST_P(SameBits, InEveryFileOfARepeat) {
  const Overrides output{kIons[0],
                         "output.history.modes=[[1, -2]]",
                         "output.history.probes.p=[0, 'debye']",
                         "output.fields={every=10, average=2, moments=['velocity', 'temperature']}",
                         "output.tracks.count=5",
                         "output.particles.every=10",
                         "output.particles.sample=30000",
                         "species.electrons.temperature=500 eV",
                         "output.histograms.h={species=['ions', 'electrons'], axes=['y', 'energy']}"};
  const fs::path first = run_deck(thermal_deck({150, 131}), output, 1);
  const fs::path second = run_deck(thermal_deck({150, 131}), output, 3);
  EXPECT_TRUE(same_results(first, second));
  EXPECT_EQ(std::ranges::count_if(fs::recursive_directory_iterator(first),
                                  [](const auto& one) { return !one.is_directory(); }),
            3 + 4 + 3 + 6 + 2 + 4);
}

TEST_P(SameBits, HoweverOftenOutputIsWritten) {
  std::vector<std::string> results;
  for (const int every : {1, 50, 1000}) {
    const fs::path folder =
        run_deck(thermal_deck({70, 9}),
                 {"time.steps=120", kIons[0], "species.ions.subcycle=7",
                  fmt::format("output.tracks={{every={0}, count={0}}}", every),
                  fmt::format("output.fields.average={}", every),
                  every == 50 ? "output.fields.moments=temperature" : "output.fields.moments=[]",
                  fmt::format("output.history.every={}", every), fmt::format("output.fields.every={}", every),
                  fmt::format("output.particles.every={}", every),
                  fmt::format("output.histograms.h={{species='electrons', axes='vx', every={}}}", every)});
    const std::string history = contents(folder / "history.csv");
    results.push_back(recorded(folder, "state_hash") + history.substr(history.rfind("\n120,")));
  }
  EXPECT_EQ(results[1], results[0]);
  EXPECT_EQ(results[2], results[0]);
}

TEST_P(SameBits, TheLastRowOfAShortRunIsThatRowOfALongOne) {
  const std::string shorter =
      contents(run_deck(thermal_deck({19, 23, 17}), {"time.steps=5"}) / "history.csv");
  EXPECT_TRUE(
      contents(run_deck(thermal_deck({19, 23, 17}), {"time.steps=9"}) / "history.csv").starts_with(shorter));
}

TEST_P(SameBits, FromTheDeckThatARunStores) {
  const fs::path first = run_deck(
      thermal_deck({33, 5}), {"species.alphas={particle='alpha', density='1e9 cm^-3', weight=1e3}", kIons[0],
                              "constants.n0=3.0000000000000004e15", "numerics.seed=9007199254740993"});
  const fs::path second = run_deck(contents(first / "deck.toml"));
  EXPECT_EQ(recorded(second, "state_hash"), recorded(first, "state_hash"));
  EXPECT_EQ(contents(second / "history.csv"), contents(first / "history.csv"));
  EXPECT_EQ(contents(second / "deck.toml"), contents(first / "deck.toml"));
}

TEST_P(SameBits, ButTheHashSeesTheSmallestChange) {
  EXPECT_NE(
      FinishedRun(device(), thermal_problem({16})).hash(),
      FinishedRun(device(), thermal_problem({16}, {"species.electrons.drift=[0, 0, '1e-6 * v_t']"})).hash());
}

}  // namespace
}  // namespace tonks
