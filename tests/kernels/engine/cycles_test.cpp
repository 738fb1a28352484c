// cycles.csv, and the stop at the steady state.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "core/base/statistics.hpp"
#include "io/deck/deck.hpp"
#include "io/output/vtk_images.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/study_decks.hpp"

namespace tonks {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;

class Periods : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Periods);

TEST_P(Periods, HaveTheBiasAndTheRootMeanSquaresOfEveryStep) {
  const Table cycles(
      run_deck(kGapDeck, {"boundary.x_low={field='conductor', potential='7 + V * cos(2 * pi * f * t)'}",
                          "output.history.every=1000"}) /
      "cycles.csv");
  EXPECT_THAT(cycles["cycle"], testing::ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_NEAR(cycles["time"][2], 3e-7, 1e-20);
  EXPECT_THAT(cycles["x_low_bias"], Each(DoubleNear(7, 1e-9)));
  EXPECT_THAT(cycles["x_low_rms_potential"], Each(DoubleNear(std::sqrt(49 + 5000), 1e-9)));
  // The difference over one step lowers the current by (ω·dt)²/24.
  const double current = 2e7 * kPi * kEpsilon0 / 0.01 * 100 / std::sqrt(2);
  EXPECT_THAT(cycles["x_high_rms_current"], Each(DoubleNear(current, 2e-4 * current)));
  EXPECT_THAT(cycles["x_low_power"], Each(DoubleNear(0, 1e-9)));
  EXPECT_THAT(cycles["energy_residual"], Each(DoubleNear(0, 1e-9)));
}

TEST_P(Periods, OfADiodeGiveTheElectronsTheCurrentTimesTheVoltage) {
  // The window is no whole number of steps, which a deck without t allows.
  const std::filesystem::path folder = run_deck(R"(grid = {cells = [32], size = [0.01]}
time = {step = 2e-11, steps = 3000}
boundary = {x_low.field = 'conductor', x_high = {field = 'conductor', potential = 100}}
species.electrons = {particle = 'electron', weight = 1e8}
source.cathode = {species = 'electrons', wall = 'x_low', flux = '10 / q_e', drift = [1e6, 0, 0]}
output.cycles.period = 5.013e-9)");
  const double birth = 10 / kElementaryCharge * 0.5 * kElectronMass * 1e12;
  EXPECT_NEAR(mean_in(folder, "x_high_current"), 10, 0.01);
  EXPECT_NEAR(mean_in(folder, "x_high_power"), 1000, 1);
  EXPECT_NEAR(mean_in(folder, "electrons_power"), 1000, 5);
  EXPECT_NEAR(mean_in(folder, "electrons_birth_power"), birth, 1e-3 * birth);
  EXPECT_NEAR(mean_in(folder, "electrons_loss_x_high"), 1000 + birth, 5);
  EXPECT_NEAR(mean_in(folder, "electrons_flux_x_high") * kElementaryCharge, 10, 0.01);
  EXPECT_NEAR(mean_in(folder, "energy_residual"), 0, 0.005);
}

TEST_P(Periods, CountThePotentialEnergyOfAChargeThatAppearsInTheVolume) {
  // Ions appear at a mean potential of 50 V, and fall to the grounded wall. No circuit does work.
  const std::filesystem::path folder = run_deck(R"(grid = {cells = [32], size = [0.01]}
time = {step = 5e-10, steps = 3000}
boundary = {x_low.field = 'conductor', x_high = {field = 'conductor', potential = 100}}
species.ions = {particle = 'proton', weight = 1e3}
source.s = {species = 'ions', rate = '1e-4 / q_e'}
output.cycles.period = 2e-7)");
  EXPECT_NEAR(mean_in(folder, "charge_power"), 5e-5, 2e-6);
  EXPECT_NEAR(mean_in(folder, "ions_power"), 5e-5, 2e-6);
  EXPECT_NEAR(mean_in(folder, "energy_residual"), 0, 0.005);
}

TEST_P(Periods, ChangeNoBitOfTheRunAndAgreeWithTheLossesOfTheHistory) {
  const Overrides base{"output={history={every=10, processes=true}}"};
  const FinishedRun plain(device(), parse_deck(busy_deck(2), "busy.toml", base).problem);
  const std::string period = fmt::format("output.cycles.period={}", plain.problem.time_at(10));
  for (const Overrides& more : {Overrides{period}, Overrides{period, "output.history.processes=false"}}) {
    const FinishedRun run(device(), parse_deck(busy_deck(2), "busy.toml", base + more).problem);
    EXPECT_EQ(run.hash(), plain.hash());
    const Collisions& set = run.problem.collisions[0];
    for (std::size_t k = 0; k < set.processes.size(); ++k) {
      const double lost = plain.rows[2].processes[k].energy_loss - plain.rows[1].processes[k].energy_loss;
      EXPECT_NEAR(run.column(set.stem(set.processes[k]) + "_loss")[1] * plain.problem.time_at(10), lost,
                  1e-3 * std::abs(lost));
    }
  }
}

TEST_P(Periods, CountTheEnergyOfDustGrains) {
  const std::filesystem::path folder = run_deck(kFillingDeck, {"species.atoms.mass=1e-14", "time.steps=100"});
  EXPECT_NEAR(mean_in(folder, "atoms_birth_power"), 0.5 * 1e-14 * 1e6 * 4e10, 1e-3);
}

TEST_P(Periods, HaveNoResidualWhereTheBalanceLacksATerm) {
  const Table cycles(
      run_deck(thermal_deck({16}), {"fields.external_E=[10, 0, 0]", "output.cycles.period=1 / omega_p"}) /
      "cycles.csv");
  EXPECT_THAT(cycles["energy_residual"], Each(testing::IsNan()));
  EXPECT_THAT(cycles["electrons_power"], Each(testing::Not(testing::IsNan())));
}

TEST_P(Periods, CanBeAddedToAResumedRunButNotChanged) {
  const std::string deck = replaced(kGapDeck, {"cycles.period = '1 / f'"}, "checkpoint = {}");
  const Overrides longer{"output.cycles.period=1 / f", "time.end=6 / f"};
  const Table whole(run_deck(deck, longer) / "cycles.csv");
  const std::filesystem::path folder = run_deck(deck, {"time.end=2.5 / f"});
  ASSERT_TRUE(resume(folder, longer));
  const Table cycles(folder / "cycles.csv");
  EXPECT_THAT(cycles["cycle"], testing::ElementsAre(4, 5, 6));
  EXPECT_NEAR(cycles["x_low_source_power"][0], whole["x_low_source_power"][3], 1e-9);
  EXPECT_THAT(usage_error_of([&] { resume(folder, {"output.cycles.period=2 / f"}); }),
              HasSubstr("mix two periods"));
}

TEST_P(Periods, NeverReplaceAFileOfTheUser) {
  const std::filesystem::path folder = run_deck(kGapDeck, {"output={checkpoint={}}"});
  write_file(folder / "cycles.csv", "mine");
  EXPECT_THAT(usage_error_of([&] {
                resume(folder, {"output.checkpoint={}", "time.end=9 / f"});
              }),
              HasSubstr("not from a run"));
  EXPECT_EQ(contents(folder / "cycles.csv"), "mine");
}

class Until : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Until);

const Overrides kUntil{
    "time.until={steady=0.02, over=40, then=30}",
    "output.histograms.out={species='atoms', surface='x_high', axes='vx', bins=1, range=[0, 2000]}",
    "output.histograms.in={species='atoms', axes='x', bins=1}", "output.fields.every=100"};

TEST_P(Until, StopsAfterTheSteadyStateAndAveragesOnlyOverIt) {
  const std::filesystem::path folder = run_deck(kFillingDeck, kUntil);
  const nlohmann::json record = record_of(folder);
  // N changes by 2 % between 86 and 100 periods.
  const i64 settled = record["cycles"]["settled_after"];
  EXPECT_THAT(settled, testing::AllOf(testing::Gt(110), testing::Lt(150)));
  EXPECT_EQ(record["cycles"]["steady"], true);
  EXPECT_EQ(record["cycles"]["first"], settled + 1);
  EXPECT_EQ(record["steps"], 5 * (settled + 30));
  EXPECT_EQ(record["warnings"].dump(), "[]");
  EXPECT_EQ(Table(folder / "history.csv")["step"].back(), 5 * (settled + 30));
  const auto last = [&](const char* name) {
    return read_image_array(folder / fmt::format("histograms/{0}/{0}_{1:06}.vti", name, 5 * (settled + 30)),
                            "particles")[0];
  };
  EXPECT_NEAR(mean_in(folder, "atoms_number"), 2e7, 0.03 * 2e7);
  EXPECT_NEAR(last("in"), mean_in(folder, "atoms_number"), 1e-3 * 2e7);
  // The histogram lacks the first of the 150 steps.
  EXPECT_NEAR(last("out"), mean_in(folder, "atoms_flux_x_high") * 30e-5, 0.015 * 1.2e7);
  EXPECT_TRUE(exists(folder / fmt::format("checkpoints/checkpoint_{:06}.h5", 5 * (settled + 30))));
}

TEST_P(Until, KeepsItsBitsThroughAStopBeforeOrWithinTheAverages) {
  for (const char* every : {"output.checkpoint.every=307", "output.checkpoint.every=50"}) {
    const std::filesystem::path whole = run_deck(kFillingDeck, kUntil + Overrides{every});
    const std::filesystem::path broken = run_deck(kFillingDeck, kUntil + Overrides{every});
    as_if_killed(broken);
    ASSERT_TRUE(resume(broken, kUntil + Overrides{every}));
    EXPECT_TRUE(same_results(whole, broken));
    EXPECT_EQ(record_of(whole)["cycles"], record_of(broken)["cycles"]);
  }
}

TEST_P(Until, SaysThatItHasReachedItsLimitAndGoesOnFromThere) {
  const nlohmann::json whole = record_of(run_deck(kFillingDeck, kUntil));
  const std::filesystem::path folder = run_deck(kFillingDeck, kUntil + Overrides{"time.steps=400"});
  EXPECT_EQ(record_of(folder)["cycles"]["steady"], false);
  EXPECT_THAT(warnings_of(folder),
              testing::AllOf(HasSubstr("limit of 80 periods"), HasSubstr("atoms_number by")));
  const i64 settled = whole["cycles"]["settled_after"];
  ASSERT_TRUE(resume(folder, kUntil + Overrides{fmt::format("time.steps={}", 5 * (settled + 10))}));
  EXPECT_EQ(record_of(folder)["cycles"]["steady"], false);
  EXPECT_THAT(warnings_of(folder), HasSubstr("after 10 of the 30 periods"));
  ASSERT_TRUE(resume(folder, kUntil + Overrides{"time.until.then=20"}));
  ASSERT_TRUE(resume(folder, kUntil));
  EXPECT_EQ(record_of(folder)["cycles"], whole["cycles"]);
  EXPECT_EQ(record_of(folder)["state_hash"], whole["state_hash"]);
  EXPECT_EQ(warnings_of(folder), "[]");
  const std::string last = fmt::format("histograms/in/in_{:06}.vti", whole["steps"].get<i64>());
  EXPECT_TRUE(contents(folder / last) == contents(scratch() / "run1.out" / last));
}

TEST_P(Until, WaitsForTheEndOfARamp) {
  const std::filesystem::path folder =
      run_deck(kGapDeck, {"boundary.x_low.potential=V * min(f * t / 30, 1) * sin(2 * pi * f * t)",
                          "time.end=100 / f", "time.until={over=8, then=2}"});
  EXPECT_NEAR(mean_in(folder, "x_low_rms_potential"), 50, 0.1);
}

TEST_P(Until, KeepsItsAveragesFromAResumeWithOtherOutput) {
  const std::filesystem::path folder = run_deck(kFillingDeck, kUntil);
  EXPECT_THAT(
      usage_error_of([&] { resume(folder, kUntil + Overrides{"output.fields.moments=['velocity']"}); }),
      HasSubstr("has begun its averages"));
}

TEST(StudyDeck, NamesTheCauseOfEachMistake) {
  for (const auto& [change, cause] : std::vector<std::pair<Overrides, std::string>>{
           {{"output.cycles.period=1.003 / f"}, "100.3 steps"},
           {{"output={}", "time.until={}"}, "Add output.cycles.period"},
           {{"time.until={then=2}", "output.maps.m.period=3 / f"}, "output.maps.m needs 3 periods"},
           {{"species.x_low={particle='proton', weight=1}"}, "would clash"},
           {{"boundary.x_low.capacitor_voltage=3"}, "there is no 'capacitance'"},
           {{"control.c={vary='v', hold='x_low_power', at=1}"}, "Did you mean 'V'?"},
           {{"control.c={vary='V', hold='power', at=1}"}, "x_low_source_power"},
           {{"control.c={vary='V', hold='V', at=1}"}, "has no result 'V'"},
           {{"control.c={vary='V', hold='x_low_power', at='1 V'}"}, "control.c.at"},
           {{"control.c={vary='V', hold='x_low_power', at=1, range=[1, 2]}"}, "outside this range"},
           {{"control.c={vary='V', hold='x_low_power', at=1}", "constants.V=0"}, "Give [low, high]"},
           {{"control.c={vary='f', hold='x_low_power', at=1}"}, "time.step: 'f' changes during the run"},
           {{"control.c={vary='C0', hold='x_low_power', at=1}"}, "resistance: 'R' changes during the run"},
           {{"control.c={vary='g', hold='x_low_power', at=1}", "constants.g=1"}, "no potential, current"},
           {{"control={c={vary='V', hold='x_low_power', at=1}, d={vary='V', hold='x_low_bias', at=1}}"},
            "varies this constant too"},
           {{"control.c={vary='V', hold='x_low_power', at=1}", "output={}"}, "Add output.cycles.period"}}) {
    EXPECT_THAT(usage_error_of([&own = change] { parse_deck(kGapDeck, "gap.toml", own); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tonks
