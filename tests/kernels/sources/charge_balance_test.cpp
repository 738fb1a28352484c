// A source that returns the charge which surfaces absorb.
#include <gmock/gmock.h>

#include "tests/support/busy_run.hpp"

namespace tonks {
namespace {

/// Test particles stream into x_low. An ion has twice the charge of an electron, and a quarter of its weight.
const Overrides& streams() {
  static const Overrides overrides{
      "fields={self_consistent=false}",
      "boundary={x_low.field='conductor', x_high.field='conductor'}",
      "constants.w=n0 * L / 4000",
      "species.electrons={particle='electron', density='n0', weight='w', drift=['-v_t', 0, 0]}",
      "species.ions={charge='2 * q_e', mass='4 amu', density='n0 / 2', weight='w / 4', drift=['-v_t / 3', 0, "
      "0], subcycle=7}",
      "species.returned={particle='electron', weight='w / 3'}",
      "time.steps=150",
      "output.history.every=1"};
  return overrides;
}

class Balance : public OnDevice {
 protected:
  /// Compares each row with the rule: the source has returned the largest net charge of the steps before, as
  /// far as `limit` macro-particles per step allow.
  void expect_balance(const Overrides& source, double limit) {
    const Problem problem = thermal_problem({20}, streams() + source);
    const Table history(run_deck(thermal_deck({20}), streams() + source) / "history.csv");
    const Species& own = *std::ranges::find(problem.species, "returned", &Species::name);
    double expected = 0;
    for (std::size_t row = 0; row < history["step"].size(); ++row) {
      ASSERT_NEAR(history["returned_created"][row] / own.weight, expected, 0.5001) << row;
      double charge = 0;
      for (const Species& species : problem.species)
        charge += history[species.name + "_absorbed_charge_x_low"][row];
      expected = std::clamp(charge / (own.charge * own.weight), expected, expected + limit);
    }
    EXPECT_GT(expected, 1000);
  }
};
TONKS_ON_BOTH_DEVICES(Balance);

TEST_P(Balance, ReturnsTheNetChargeOfAllSpeciesOneStepLater) {
  expect_balance({"source.s={species='returned', rate='x > L / 2 ? n0 * omega_p : 0', balances='x_low'}"},
                 600);
}

TEST_P(Balance, TakesALimitOfAnySize) {
  expect_balance({"source.s={species='returned', rate='1e5 * n0 * omega_p', balances='x_low'}"}, 1e8);
}

TEST_P(Balance, CatchesUpAfterTheLimitHasHeldItBack) {
  // The mean demand is 40 particles per step, but it is 60 between the pushes of the ions.
  const Overrides source{
      "source.s={species='returned', rate='45 * w / 3 / L * 10 * omega_p', balances='x_low'}"};
  const Table history(run_deck(thermal_deck({20}), streams() + source) / "history.csv");
  const std::vector<double>& created = history["returned_count"];
  double most = 0;
  for (std::size_t row = 1; row < created.size(); ++row)
    most = std::max(most, created[row] - created[row - 1]);
  EXPECT_EQ(most, 45);
  EXPECT_NEAR(created.back(), 40 * 150, 250);
}

TEST_P(Balance, OnItsOwnWallKeepsTheNumberOfParticles) {
  const Table history(
      run_deck(
          thermal_deck({20}),
          {"fields={self_consistent=false}", "boundary={x_low.field='conductor', x_high.field='conductor'}",
           "source.s={species='electrons', wall='x_low', flux='9 * n0 * v_t', temperature='10 eV', "
           "balances=['x_low', 'x_high']}",
           "time.steps=400", "output.history.every=1"}) /
      "history.csv");
  const auto absorbed = [&](std::size_t row) {
    return history["electrons_absorbed_x_low"][row] + history["electrons_absorbed_x_high"][row];
  };
  EXPECT_GT(absorbed(400), 0);
  for (std::size_t row = 1; row <= 400; ++row)
    ASSERT_NEAR(history["electrons_created"][row], absorbed(row - 1), 1e-9 * absorbed(400)) << row;
}

TEST_P(Balance, WarnsIfItsLimitIsTooLow) {
  const auto warnings = [&](const std::string& rate) {
    return recorded(run_deck(thermal_deck({20}), streams() + Overrides{"species.ions.density=0",
                                                                       "source.s={species='returned', "
                                                                       "balances='x_low', rate='" +
                                                                           rate + " * n0 * omega_p'}"}),
                    "warnings");
  };
  EXPECT_THAT(warnings("0.02"), testing::HasSubstr("source.s.rate: by step 150 this limit has held back"));
  EXPECT_THAT(warnings("(omega_p * t < 1)"), testing::HasSubstr("held back"));
  EXPECT_THAT(warnings("0.06"), testing::Not(testing::HasSubstr("held back")));
}

}  // namespace
}  // namespace tonks
