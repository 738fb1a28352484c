// What is caught while a run goes on.
#include <gmock/gmock.h>

#include "tests/support/busy_run.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Guard : public OnDevice {
 protected:
  /// The history has no row between the first and the last, so it is not what notices.
  std::filesystem::path long_run(const Overrides& overrides) {
    return run_deck(thermal_deck({16}), Overrides{"time.steps=2000", "output.history.every=1e6"} + overrides);
  }

  std::string failure(const Overrides& overrides) {
    try {
      long_run(overrides);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "finished";
  }

  const Overrides alone_{"fields={self_consistent=false}"};
};
TONKS_ON_BOTH_DEVICES(Guard);

TEST_P(Guard, ARunawayEndsTheRunWithItsSpeciesAndStep) {
  EXPECT_THAT(failure(alone_ + Overrides{"fields.external_E=['t * omega_p > 60 ? 1e12 : 0', 0, 0]"}),
              AllOf(HasSubstr("by step 1000"), HasSubstr("'electrons' has a runaway speed")));
}

TEST_P(Guard, SoDoesANumberThatIsNone) {
  // For one step in a billion, which the deck's samples miss.
  EXPECT_THAT(
      failure({"time.steps=1e9", "fields.external_E=['abs(t * omega_p - 70) < 0.07 ? sqrt(-t) : 0', 0, 0]"}),
      AllOf(HasSubstr("by step 1000"), HasSubstr("'electrons'"), HasSubstr("NaN")));
}

TEST_P(Guard, ADensityThatOutgrowsTheStepWarnsAndThenEndsTheRun) {
  // ωp·dt grows from 0.1 to 1.2 by step 1000, and to 2 by step 2800.
  const Overrides fed{
      "species.ions={particle='proton', weight='n0 * debye'}", "species.electrons.per_cell=1",
      "time.steps=1100",
      "source.s={species=['electrons', 'ions'], rate='1.43 * n0 * omega_p', temperature='2 eV'}"};
  EXPECT_THAT(recorded(long_run(fed), "warnings"),
              HasSubstr("by step 1000 'electrons' have become so dense that ωp·dt is over 1"));
  EXPECT_THAT(failure(fed + Overrides{"time.steps=4000"}),
              AllOf(HasSubstr("'electrons' have become so dense"), HasSubstr("unstable")));
}

TEST_P(Guard, NumericalHeatingWarnsOnceAndOnlyWhereNothingDrives) {
  const Overrides coarse{"grid.size=['300 * debye']", "output.history.every=10"};
  const std::string warnings = recorded(long_run(coarse), "warnings");
  EXPECT_THAT(warnings, HasSubstr("nothing drives"));
  EXPECT_EQ(warnings.find("nothing drives"), warnings.rfind("nothing drives"));
  EXPECT_THAT(recorded(long_run(coarse + Overrides{"fields.external_E=[0, 1000, 0]"}), "warnings"),
              testing::Not(HasSubstr("nothing drives")));
  EXPECT_EQ(recorded(long_run({"species.electrons.per_cell=100"}), "warnings"), "[]");
}

TEST_P(Guard, ASpeedNearThatOfLightWarnsWithoutTheRelativisticPush) {
  const Overrides pushed = alone_ + Overrides{"fields.external_E=[0, 1e5, 0]"};
  EXPECT_THAT(recorded(long_run(pushed), "warnings"),
              HasSubstr("species.electrons: by step 500 some particles are faster than 0.5 c"));
  EXPECT_THAT(recorded(long_run(pushed + Overrides{"numerics.relativistic=true"}), "warnings"),
              testing::Not(HasSubstr("0.5 c")));
}

}  // namespace
}  // namespace tonks
