#include <gmock/gmock.h>

#include "core/base/statistics.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/study_decks.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

class Controlled : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Controlled);

const Overrides kShortPeriods{
    "time={step='1 / (20 * f)', end='400 / f', until={steady=0.002, over=10, then=5}}"};

TEST_P(Controlled, AVoltageReachesThePowerOfTheClosedForm) {
  // P = V²/4R. The control acts through a second constant.
  const double resistance = 0.01 / (2e7 * kPi * kEpsilon0);
  const Overrides control{"time={step='1 / (100 * f)', end='400 / f', until={steady=0.002, over=10, then=5}}",
                          "constants.peak_to_peak=200 V", "constants.V=peak_to_peak / 2",
                          "control.c={vary='peak_to_peak', hold='x_low_source_power', at='0.5 kW'}"};
  const std::filesystem::path folder = run_deck(kGapDeck, control);
  EXPECT_NEAR(mean_in(folder, "x_low_source_power"), 500, 1);
  EXPECT_NEAR(mean_in(folder, "peak_to_peak"), 2 * std::sqrt(4 * resistance * 500), 1);
  EXPECT_EQ(record_of(folder)["cycles"]["controls"]["c"]["reached"], true);
  EXPECT_EQ(warnings_of(folder), "[]");

  // A run that starts from this one need not measure the response again.
  const Table warm(run_deck(kGapDeck, control + Overrides{"start.from=" + folder.string()}) / "cycles.csv");
  EXPECT_THAT(warm["x_low_source_power"], testing::Each(testing::DoubleNear(500, 3)));
}

TEST_P(Controlled, TwoControlsHoldTwoColumnsOfAWallWithoutACircuit) {
  const std::filesystem::path folder = run_deck(
      kGapDeck,
      kShortPeriods +
          Overrides{"constants.offset=0",
                    "boundary.x_low={field='conductor', potential='offset + V * sin(2 * pi * f * t)'}",
                    "control.a={vary='offset', hold='x_low_bias', at=-30, range=[-50, 50]}",
                    "control.b={vary='V', hold='x_low_rms_potential', at=50}"});
  EXPECT_NEAR(mean_in(folder, "offset"), -30, 0.1);
  EXPECT_NEAR(mean_in(folder, "V"), 40 * std::sqrt(2), 0.3);
}

TEST_P(Controlled, ASourceAndAnExternalFieldFollowTheirConstantsThroughARestart) {
  // Each ion falls through half of the gap on average, so P = q·S·L·E·L/2.
  const Overrides overrides{"constants.E=0.2",
                            "species.atoms={charge='q_e', mass='0.1 amu', weight=1e4, subcycle=3}",
                            "fields.external_E=['E', 0, 0]",
                            "time={step=4e-6, steps=9000}",
                            "output={cycles.period=1.6e-4, checkpoint.every=8761}",
                            "control.rate={vary='S', hold='atoms_flux_x_high', at=6e10}",
                            "control.field={vary='E', hold='atoms_power', at='q_e * 6e10 * 0.15'}"};
  const std::filesystem::path whole = run_deck(kFillingDeck, overrides);
  EXPECT_NEAR(mean_in(whole, "S"), 6e10, 0.02 * 6e10);
  EXPECT_NEAR(mean_in(whole, "E"), 0.3, 0.02);
  const std::filesystem::path broken = run_deck(kFillingDeck, overrides);
  as_if_killed(broken);
  ASSERT_TRUE(resume(broken, overrides));
  EXPECT_TRUE(same_results(whole, broken));
}

TEST_P(Controlled, SaysWhyATargetIsNotReached) {
  const auto verdict = [&](const Overrides& overrides) {
    const std::filesystem::path folder = run_deck(kGapDeck, kShortPeriods + overrides);
    EXPECT_EQ(record_of(folder)["cycles"]["controls"]["c"]["reached"], false);
    return warnings_of(folder);
  };
  EXPECT_THAT(verdict({"control.c={vary='V', hold='x_low_source_power', at=1000, range=[50, 150]}"}),
              HasSubstr("cannot be reached with 'V' from 50 to 150"));
  EXPECT_THAT(verdict({"control.c={vary='V', hold='x_high_bias', at=1}",
                       "time={step='1 / (2 * f)', end='1100 / f'}"}),
              HasSubstr("does not respond"));
  EXPECT_THAT(verdict({"control.c={vary='V', hold='x_low_source_power', at=1000}", "time.end=20 / f"}),
              HasSubstr("Run more periods"));
}

}  // namespace
}  // namespace tonks
