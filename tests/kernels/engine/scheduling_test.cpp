// No result depends on when the host learns the counts, or on which kernels run at the same time.
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/deck_generator.hpp"

namespace tonks {
namespace {

class Scheduling : public OnDevice {
 protected:
  static void expect_same_results(const Problem& problem) {
    const auto eager = open({.graphs = false, .defers_counts = false});
    const auto lazy = open({.repeats_for_graph = 1, .defers_counts = true});
    const FinishedRun expected(*eager, problem, 1);
    const FinishedRun found(*lazy, problem, 1000);
    EXPECT_EQ(found.hash(), expected.hash());
    EXPECT_EQ(found.numbers(), expected.numbers());
    EXPECT_TRUE(found.arrays == expected.arrays);
    EXPECT_EQ(found.simulation.particle_steps(), expected.simulation.particle_steps());
  }
};
TONKS_ON_BOTH_DEVICES(Scheduling);

TEST_P(Scheduling, InTheRandomDecks) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    if (!DeckGenerator::is_taken(seed, {3, 4})) continue;
    const DeckGenerator deck(seed);
    SCOPED_TRACE(testing::PrintToString(deck.cells) + testing::PrintToString(deck.overrides));
    expect_same_results(
        thermal_problem(deck.cells, deck.overrides + Overrides{"time.steps=60", "output.fields.every=30"}));
  }
}

TEST_P(Scheduling, InADischargeWithManyKindsOfOutput) {
  for (const int dimensions : {1, 2, 3})
    expect_same_results(parse_deck(busy_deck(dimensions), "busy.toml").problem);
}

TEST_P(Scheduling, WhenASpeciesOutgrowsItsArraysBetweenTwoCounts) {
  // In one step, all electrons hit a wall, and each gives five secondaries. The source fills the spare slots
  // of the ions within a few steps.
  expect_same_results(thermal_problem(
      {20}, {"boundary={x_low.field='conductor', x_high.field='conductor'}", "fields={self_consistent=false}",
             "species.electrons={particle='electron', density='x < L / 20 ? n0 : 0', per_cell=2000, "
             "drift=['-30 * v_t', 0, 0]}",
             "species.ions={particle='proton', weight='n0 * L / 40000', subcycle=2}",
             "emission.e={species='electrons', emits='electrons', yield=4.5, temperature='900 eV'}",
             "source.s={species='ions', rate='3 * n0 * omega_p'}", "time.steps=16",
             "output={history.every=1, fields={every=16, average=16, moments=['velocity']}}"}));
}

}  // namespace
}  // namespace tonks
