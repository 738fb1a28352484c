// Formulas that are 0 or NaN, guns that repel, and grids at the limit of an index.
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

const char* const kEmptyGap = R"(constants.sun = 0
grid = {cells = [32], size = [0.025]}
time = {step = 3e-11, steps = 20}
boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}
species.e = {particle = 'electron', weight = 1e8}
)";
const char* const kBody = "object.body.inside=abs(x - 0.0125) < 0.003";

/// The errors of a deck, or else its warnings.
std::string verdict_on(const Overrides& overrides) try {
  std::string text;
  for (const std::string& warning : parse_deck(kEmptyGap, "gap.toml", overrides).warnings) text += warning;
  return text;
} catch (const UsageError& error) {
  return std::string("refused: ") + error.what();
}

testing::Matcher<std::string> is_refused(const std::string& cause) {
  return testing::AllOf(testing::StartsWith("refused"), HasSubstr(cause));
}

class DarkPoint : public OnDevice {};
TONKS_ON_BOTH_DEVICES(DarkPoint);

TEST_P(DarkPoint, OfASweepRunsAndCreatesNothing) {
  const std::string histogram = "output.histograms.h={species='e', axes='vx'}";
  for (const Overrides& overrides : std::vector<Overrides>{
           {kBody, "source.s={species='e', wall='body', flux='sun * 1e20 * x', temperature='2 eV'}",
            histogram},
           {kBody, "source.s={species='e', wall='body', flux='x < 0.001 ? 1e20 : 0'}"},
           {kBody, "source.s={species='e', wall='x_low', flux='1e20 * x'}"},
           {kBody, "source.s={species='e', rate='sun * 1e20 * x'}", "output.tracks={}"},
           {"source.s={species='e', rate='sun * t'}", "output.tracks={species='e', particles=[3]}"},
           {"boundary={}", "source.s={species='e', rate='sun * 1e20'}"},
           {"species.e={particle='electron', density='sun * 1e14', temperature='2 eV', per_cell=9}",
            "species.i={particle='proton', density=1e9, per_cell=16}", histogram, "output.tracks={}"},
           {kBody, "species.e={particle='electron', density='sun * x', per_cell=9, loading='quiet'}"}}) {
    EXPECT_THAT(Table(run_deck(kEmptyGap, overrides) / "history.csv")["e_count"], testing::Each(0))
        << testing::PrintToString(overrides);
  }
}

TEST_P(DarkPoint, OfTheYieldOrThePressureChangesNothing) {
  const Overrides plasma{"species.e={particle='electron', density=1e12, temperature='90 eV', weight=1e8}",
                         "species.i={charge='q_e', mass='39.95 amu', weight=1e8}"};
  const Table plain(run_deck(kEmptyGap, plasma) / "history.csv");
  ASSERT_LT(plain["e_count"].back(), plain["e_count"].front());
  for (const Overrides& overrides : std::vector<Overrides>{
           {"emission.s={species='e', emits='e', yield='sun * energy'}"},
           {"gas.g={mass='39.95 amu', temperature='300 K', pressure='sun * x'}",
            "collisions.c={species='e', gas='g', cross_sections='builtin:argon', ions='i'}"}}) {
    EXPECT_EQ(Table(run_deck(kEmptyGap, plasma + overrides) / "history.csv")["total_energy"],
              plain["total_energy"]);
  }
}

TEST(ZeroFormula, IsRefusedIfAnObjectIsTheCauseOrAWeightIsNeeded) {
  EXPECT_THAT(verdict_on({kBody, "source.s={species='e', rate='abs(x - 0.0125) < 0.002 ? 1e20 : 0'}"}),
              is_refused("the object that covers it"));
  EXPECT_THAT(verdict_on({"object.lid.inside=x < 0.002", "source.s={species='e', wall='x_low', flux=1e20}"}),
              is_refused("the object that covers it"));
  EXPECT_THAT(
      verdict_on({kBody, "species.e={particle='electron', density='abs(x - 0.0125) < 0.002', per_cell=9}"}),
      is_refused("outside any objects"));
  EXPECT_THAT(verdict_on({"species.e={particle='electron', density='sun * x', per_cell=9}",
                          "source.s={species='e', rate=1e20}"}),
              is_refused("Give 'weight'"));
  EXPECT_THAT(verdict_on({"time.steps=200", "source.s={species='e', rate='sun * x'}"}),
              HasSubstr("it is 0 on the whole source"));
}

TEST(NanFormula, IsRefusedWhereItCanMatter) {
  const auto region = [](const std::string& formula) {
    return "output.histograms.h={species='e', axes='x', region='" + formula + "'}";
  };
  for (const char* formula : {"sqrt(x - 0.008)", "log(x - 1) < 0", "x > 0.008 && sqrt(x - 0.008) < 0.1"})
    EXPECT_THAT(verdict_on({region(formula)}),
                is_refused("h.region: the formula is not a finite number at x ="));
  for (const char* formula :
       {"x > 0.008 ? sqrt(x - 0.008) : 0", "sin(x) / x > 0.5", "sqrt(abs(x - 0.0125) - 0.002)"})
    EXPECT_EQ(verdict_on({kBody, region(formula)}), "") << formula;
  // This formula is NaN only between two nodes.
  EXPECT_THAT(verdict_on({"object.a.inside=sqrt(abs(x - 0.0129) - 0.0001) < 0.05"}),
              is_refused("neither true nor false"));

  const auto source = [](const std::string& keys) {
    return "source.s={species='e', wall='x_low', " + keys + "}";
  };
  EXPECT_THAT(verdict_on({source("flux=1e20, temperature='(1 - t / 3e-10) eV'")}),
              is_refused("negative at t ="));
  EXPECT_THAT(verdict_on({source("flux=1e20, drift=['sqrt(3e-10 - t)', 0, 0]")}),
              is_refused("finite number at t ="));
  EXPECT_EQ(verdict_on({source("flux='t < 3e-10 ? 1e20 : 0', drift=['1e10 * sqrt(3e-10 - t)', 0, 0]")}), "");
}

TEST(Gun, IsWarnedOfOnlyForTheFallThatItsParticlesHave) {
  const auto gun = [](const std::string& particle, const std::string& wall, const Overrides& more = {}) {
    return verdict_on(Overrides{"boundary.x_high.potential=-41e3", "species.e.particle=" + particle,
                                "source.s={species='e', wall='" + wall + "', flux=1e20}"} +
                      more);
  };
  EXPECT_EQ(gun("electron", "x_low"), "");
  EXPECT_EQ(gun("positron", "x_high"), "");
  EXPECT_EQ(gun("electron", "x_high", {"source.s.flux=0"}), "");
  EXPECT_THAT(gun("electron", "x_high"), HasSubstr("a fall through 4.1e+04 V"));
  EXPECT_THAT(gun("positron", "x_low"), HasSubstr("a fall through 4.1e+04 V"));
  EXPECT_THAT(gun("electron", "body", {kBody, "object.body.potential=-15e3"}),
              HasSubstr("a fall through 1.5e+04 V"));
}

TEST(GridLimit, CountsTheNodesBehindTheWalls) {
  const auto box = [](const std::string& cells, const std::string& shape) {
    return verdict_on({"grid={cells=[" + cells + "], size=[1, 1, 1]}", "numerics.shape=" + shape,
                       "boundary.y_low.field=conductor", "boundary.y_high.field=conductor",
                       "boundary.z_low.field=conductor", "boundary.z_high.field=conductor"});
  };
  // 1290³ < 2³¹ < 1291³
  EXPECT_EQ(box("1289, 1289, 1289", "1"), "");
  EXPECT_EQ(box("1287, 1287, 1287", "3"), "");
  EXPECT_THAT(box("1288, 1288, 1288", "2"), is_refused("fewer than 2³¹ nodes"));
}

}  // namespace
}  // namespace tonks
