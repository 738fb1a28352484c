// The tuned movers give the bits of the reference mover.
#include "tests/support/deck_generator.hpp"

namespace tonks {
namespace {

class ReferenceMover : public OnDevice {
 protected:
  void expect_same_bits(const std::vector<int>& cells, const Overrides& overrides) {
    SCOPED_TRACE(testing::PrintToString(cells) + testing::PrintToString(overrides));
    const Problem problem = thermal_problem(cells, overrides);
    const auto plain = open({.reference_mover = true});
    const FinishedRun expected(*plain, problem);
    const FinishedRun found(device(), problem);
    const Mover& reference = *expected.simulation.populations()[0].mover;
    const Mover& tuned = *found.simulation.populations()[0].mover;
    if (GetParam() == "cpu" && typeid(reference) == typeid(tuned))
      GTEST_SKIP() << "this processor has no tuned mover";
    EXPECT_EQ(found.hash(), expected.hash());
    EXPECT_EQ(found.numbers(), expected.numbers());
    EXPECT_TRUE(found.arrays == expected.arrays);
  }
};
TONKS_ON_BOTH_DEVICES(ReferenceMover);

TEST_P(ReferenceMover, ForEveryMethodPushAndDimension) {
  const std::vector<Overrides> pushes{
      {},
      {"fields.external_B=[0, '0.02 * x / L', 0.01]", "fields.external_E=[0, 0, '100 * sin(omega_p * t)']"},
      {"numerics.relativistic=true", "fields.external_B=[0, 0, 0.01]"}};
  const Overrides walls{"boundary={x_low.field='conductor', x_high.field='symmetry'}"};
  for (const Overrides& method : all_methods()) {
    for (const std::vector<int>& cells : {std::vector{61}, {23, 14}, {9, 7, 5}}) {
      for (const Overrides& push : pushes) {
        const Overrides overrides =
            method + push + Overrides{"species.electrons.temperature=200 eV", "time.steps=4"};
        expect_same_bits(cells, overrides);
        expect_same_bits(cells, overrides + walls);
      }
    }
  }
}

TEST_P(ReferenceMover, ForRoundGridsAndWeightsWithEveryMethod) {
  const Overrides round{"grid.geometry=cylindrical", "boundary.r_high.field=conductor"};
  for (const Overrides& method : all_methods()) {
    const Overrides common =
        method + Overrides{"species.electrons.temperature=200 eV", "time.steps=4", "output.history.every=2",
                           "output.fields.moments=['temperature']"};
    for (const std::vector<int>& cells : {std::vector{61}, {70, 14}}) {
      expect_same_bits(cells, common + round);
      expect_same_bits(cells, common + round +
                                  Overrides{"species.electrons.weighting=equal",
                                            "fields.external_B=[0, '0.02 * r / L', 0.01]"});
    }
    expect_same_bits({61},
                     common + round + Overrides{"grid.geometry=spherical", "numerics.relativistic=true"});
    expect_same_bits({9, 7, 5}, common + Overrides{"species.electrons.weighting=density",
                                                   "species.electrons.density=n0 * exp(-5 * x / L)"});
  }
}

TEST_P(ReferenceMover, ForFieldsThatVaryAlongAnyAxes) {
  for (const char* field : {"[0, 0, '0.02 * cos(x / L)']", "[0, 0, '0.02 * cos(y / L)']",
                            "['0.01 * y / L', 0, '0.02 * x * y / L^2']"}) {
    for (const std::vector<int>& cells : {std::vector{90, 14}, {9, 7, 5}})
      expect_same_bits(cells,
                       {std::string("fields.external_B=") + field, "output.history.every=3", "time.steps=6"});
  }
}

TEST_P(ReferenceMover, ForTheMomentsOfParticlesFarFasterThanAtTheStart) {
  // The field takes the electrons from 2 eV to about 30 keV, so their terms outgrow the windows.
  for (const std::vector<int>& cells : {std::vector{61}, {90, 70}, {9, 7, 5}}) {
    expect_same_bits(
        cells, {"fields.external_E=[0, 0, '50 * m_e * v_t * omega_p / q_e * (1 + x / L)']", "time.steps=20",
                "output.fields={every=4, average=3, moments=['temperature', 'power_density']}"});
  }
}

TEST_P(ReferenceMover, InTheRandomDecks) {
  for (unsigned seed = 0; seed < DeckGenerator::kDecks; ++seed) {
    if (!DeckGenerator::is_taken(seed, {2, 3, 4})) continue;
    const DeckGenerator deck(seed);
    expect_same_bits(deck.cells, deck.overrides);
  }
}

}  // namespace
}  // namespace tonks
