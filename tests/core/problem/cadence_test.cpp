// The default interval of the history and of the tracks.
#include "core/problem/cadence.hpp"

#include <fmt/format.h>

#include <numeric>

#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// The period 1/f has 20 steps, which is also the shortest interval that gives at most 10,000 rows.
const char* const kDrivenGap = R"toml(constants.f = 13.56e6
grid = {cells = [2], size = ['1 cm']}
time = {step = '1 / (20 * f)', steps = '20 * 9999'}
boundary.x_low = {field = 'conductor', potential = '100 * cos(2 * pi * f * t)'}
boundary.x_high.field = 'conductor'
)toml";

Problem driven_gap(const Overrides& overrides) {
  return parse_deck(kDrivenGap, "gap.toml", overrides).problem;
}

class DefaultCadence : public OnDevice {};
TONKS_ON_BOTH_DEVICES(DefaultCadence);

TEST_P(DefaultCadence, ShowsTheWaveformOfTheDrive) {
  const Table history(run_deck(kDrivenGap, {"time={step='1 / (2 * f)', steps=19998}"}) / "history.csv");
  const std::vector<double>& potential = history["x_low_potential"];
  EXPECT_NEAR(std::ranges::min(potential), -100, 1e-4);  // single precision
  EXPECT_NEAR(std::ranges::max(potential), 100, 1e-4);
}

TEST(Cadence, SharesNoFactorWithAnyPeriod) {
  const std::string ions = "species.i={particle='proton', density=1, per_cell=16}";
  const std::string steady = "boundary.x_low.potential=1";
  for (const auto& [overrides, expected] : std::vector<std::pair<Overrides, i64>>{
           {{steady}, 20},
           {{}, 21},
           {{"time.steps=9999"}, 1},
           {{"boundary.x_low.potential=sin(1e3 * t)"}, 20},
           // The periods are 20 and 21 steps.
           {{"boundary.x_high.potential=sin(2 * pi * f * t * 20 / 21 + 1)"}, 23},
           // The periods are 20/3 and 12.5 steps, so the harmonics 1 and 5 are constant for 20.
           {{"boundary.x_low.potential=sin(6 * pi * f * t)"}, 21},
           {{"boundary.x_low.potential=sin(3.2 * pi * f * t)"}, 21},
           // The phase drifts by only one period in the whole run.
           {{"boundary.x_low.potential=sin(2.0002 * pi * f * t)"}, 21},
           {{"boundary.x_low.potential=mod(t, 1 / f) < 0.1 / f ? 5 : 0"}, 21},
           {{"boundary.x_low.potential=f * t - floor(f * t)"}, 21},
           {{ions, "species.i.subcycle=7"}, 23},
           {{steady, ions, "fields.external_E=[0, 'cos(2 * pi * f * t - x)', 0]"}, 21},
           {{steady, ions, "source.s={species='i', rate='1e9 * sin(pi * f * t)^2'}"}, 21},
           // The Boris push turns by 2π in 20 steps.
           {{steady, ions, "fields.external_B=[0, 0, '40 * f * tan(pi / 20) * m_p / q_e']"}, 21}}) {
    EXPECT_EQ(driven_gap(overrides).output.history.schedule.every, expected)
        << testing::PrintToString(overrides);
  }
  const Problem tracked = driven_gap({ions, "output.tracks={}", "output.history.every=20"});
  EXPECT_EQ(tracked.output.tracks.value_or(TrackOutput{}).schedule.every, 21);
  EXPECT_EQ(tracked.output.history.schedule.every, 20);
}

}  // namespace
}  // namespace tonks
