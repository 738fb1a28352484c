// What is caught while a run goes on.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "core/base/constants.hpp"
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

  /// Expects a failure that names a step, which the history and run.json reach. Returns the message.
  std::string recorded_failure(const Overrides& overrides) {
    std::string message = failure(overrides);
    std::smatch step;
    if (!std::regex_search(message, step, std::regex("step ([0-9]+)"))) return "no step in: " + message;
    EXPECT_EQ(last_history_step(), step[1]) << message;
    EXPECT_EQ(recorded(last_folder(), "status"), "failed");
    return message;
  }

  std::string last_history_step() {
    const std::string text = contents(last_folder() / "history.csv");
    const std::size_t line = text.rfind('\n', text.size() - 2) + 1;
    return text.substr(line, text.find(',', line) - line);
  }

  static double worst(const std::filesystem::path& folder, const char* name) {
    return nlohmann::json::parse(recorded(folder, "worst"))[name];
  }

  const Overrides walls_{"boundary={x_low.field='conductor', x_high.field='conductor'}", "fields={}",
                         "species.ions={charge='q_e', mass='40 amu', density='n0', weight='n0 * debye / 20'}",
                         "species.electrons.per_cell=20"};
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
              HasSubstr("'electrons' have become so dense that ωp·dt is over 1"));
  EXPECT_THAT(failure(fed + Overrides{"time.steps=4000"}),
              AllOf(HasSubstr("'electrons' have become so dense"), HasSubstr("unstable")));
}

TEST_P(Guard, AThinPlasmaOnTheAxisIsNotTakenForADenseOne) {
  EXPECT_NO_THROW(run_deck(R"(
      grid = {geometry = "cylindrical", cells = [8], size = [1]}
      time = {step = 1e-9, steps = 2}
      numerics.precision = "double"
      boundary.r_high.field = "conductor"
      species.e = {particle = "electron", density = "r < 0.1", weighting = "equal", per_cell = 500})",
                           {}));
}

TEST_P(Guard, TheLastStepIsCheckedWhateverTheLength) {
  // A field of 10¹² V/m acts from step 300 on.
  for (const int steps : {310, 499, 500, 501}) {
    EXPECT_THAT(recorded_failure(alone_ + Overrides{"fields.external_E=['t * omega_p > 30 ? 1e12 : 0', 0, 0]",
                                                    fmt::format("time.steps={}", steps)}),
                HasSubstr("runaway"));
    EXPECT_THAT(recorded_failure(
                    {"species.ions={particle='proton', weight='n0 * debye'}", "species.electrons.per_cell=1",
                     "source.s={species=['electrons', 'ions'], rate='15 * n0 * omega_p', temperature='2 eV'}",
                     fmt::format("time.steps={}", steps)}),
                HasSubstr("unstable"));
    EXPECT_GE(worst(last_folder(), "omega_p_dt"), 2);
  }
}

TEST_P(Guard, ARunawayThatAWallAbsorbsFailsWhateverTheOutput) {
  for (const char* output : {"output.history.every=1", "output.history.every=7", "output.history.every=1000",
                             "output.checkpoint.every=50"}) {
    EXPECT_THAT(
        recorded_failure(walls_ + Overrides{"boundary.x_low.potential=t * omega_p > 10 ? 1e12 : 0", output}),
        HasSubstr("runaway"))
        << output;
  }
}

TEST_P(Guard, AnUnstablePlasmaThatTheWallsRemoveBetweenTwoRegularChecksFails) {
  // Within two steps, a pulse of pairs raises ωp·dt to 5.
  const Overrides pulse =
      walls_ + Overrides{
                   "source.s={species=['electrons', 'ions'], rate='abs(t * omega_p - 10) < 0.1 ? 12500 * n0 "
                   "* omega_p : 0', temperature='2 eV'}",
                   "species.electrons={particle='electron', weight='n0 * debye * 10'}",
                   "species.ions={charge='q_e', mass='4 * m_e', weight='n0 * debye * 10'}", "time.steps=450"};
  EXPECT_THAT(recorded_failure(pulse), AllOf(HasSubstr("by step 100 "), HasSubstr("unstable")));
  // If the run may go on, the walls soon hold most of the
  // electrons, and the rest is stable.
  const Table allowed(long_run(pulse + Overrides{"numerics.allow_unstable=true"}) / "history.csv");
  EXPECT_GT(allowed["electrons_absorbed_x_low"].back() + allowed["electrons_absorbed_x_high"].back(),
            0.84 * allowed["electrons_created"].back());
}

TEST_P(Guard, APlasmaThatIsUnstableForAFewStepsFailsAtAnyLength) {
  // Heavy ions converge on the middle, which they pass at step 100, and pull the electrons along.
  const Overrides focus =
      walls_ +
      Overrides{"grid={cells=[64], size=[0.02]}", "time.step=1e-10",
                "species={electrons={particle='electron', density=2.5e16, temperature='30 eV', per_cell=50}, "
                "ions={charge='q_e', mass='1000 amu', density=2.5e16, per_cell=50, drift=['(0.01 - x) / "
                "1e-8', 0, 0]}}"};
  for (const int steps : {85, 90, 200, 500, 700})
    EXPECT_THAT(recorded_failure(focus + Overrides{fmt::format("time.steps={}", steps)}),
                HasSubstr("unstable"))
        << steps;
}

TEST_P(Guard, AnUnstableAvalancheEndsBeforeItFillsTheMemory) {
  // The electrons double in about 7 steps, so ωp·dt reaches 2 near step 60.
  const std::string message = recorded_failure(
      {"species.electrons={particle='electron', density='n0', temperature='2 eV', per_cell=4}", "fields={}",
       "species.ions={particle='proton', density='n0', per_cell=4}",
       "gas.g={mass='1 amu', temperature=0, density=1e22}",
       "collisions.c={species='electrons', gas='g', ions='ions', "
       "process.p={kind='ionization', threshold='1e-6 eV', formula='1e-18 / sqrt(max(energy, 1e-4))'}}"});
  EXPECT_THAT(message, HasSubstr("unstable"));
  EXPECT_LT(std::stoi(last_history_step()), 150);
}

TEST_P(Guard, AVacuumDiodeGetsNoWarningAboutItsDebyeLength) {
  const Overrides diode{"grid={cells=[64], size=[0.01]}",
                        "time={step=1.8e-12, steps=1250}",
                        "fields={}",
                        "boundary={x_low.field='conductor', x_high={field='conductor', potential=5000}}",
                        "species.electrons={particle='electron', weight=1e10}",
                        "source.s={species='electrons', wall='x_low', flux=1.5e23, temperature='0.001 eV'}"};
  EXPECT_EQ(recorded(long_run(diode), "warnings"), "[]");
  EXPECT_THAT(recorded(long_run(diode + Overrides{"object.o.inside=abs(x - 0.0025) < 1e-4", "source.s.wall=o",
                                                  "time.steps=1"}),
                       "warnings"),
              HasSubstr("only one node thick"));
}

TEST_P(Guard, TheRowOfAFailureHasNoCurrentThatWasNotMeasured) {
  EXPECT_THAT(recorded_failure(walls_ + Overrides{"boundary.x_low.potential=t * omega_p > 10 ? 1e12 : 0"}),
              HasSubstr("by step 500"));
  EXPECT_THAT(contents(last_folder() / "history.csv"),
              testing::ContainsRegex("\n500,[^\n]*,(1e\\+12|10{12}|9{12}[.0-9]*),nan,"));
}

TEST_P(Guard, AFailureWithinAStepKeepsTheRowsBeforeIt) {
  EXPECT_THAT(
      recorded_failure(walls_ +
                       Overrides{"source.s={species='ions', rate='abs(t * omega_p - 33.35) < 1e-3 ? -1 : 1'}",
                                 "time.steps=1e6", "output.history.every=10"}),
      HasSubstr("at step 333 the formula"));
  EXPECT_THAT(contents(last_folder() / "history.csv"),
              AllOf(HasSubstr("\n330,"), testing::EndsWith(",nan\n")));
}

TEST_P(Guard, WarningsAndWorstValuesDoNotDependOnTheOutput) {
  const Overrides coarse{"grid.size=['300 * debye']", "time.steps=1234"};
  const std::filesystem::path quiet = long_run(coarse);
  const std::filesystem::path busy =
      long_run(coarse + Overrides{"output={history.every=3, checkpoint.every=77}"});
  EXPECT_THAT(recorded(quiet, "warnings"), HasSubstr("nothing drives"));
  for (const char* key : {"warnings", "worst"}) EXPECT_EQ(recorded(quiet, key), recorded(busy, key));
}

TEST_P(Guard, TheWorstValuesAreThoseOfTheory) {
  const std::filesystem::path folder =
      long_run({"species.electrons.per_cell=2000", "time.steps=600",
                "gas.g={mass='40 amu', temperature=0, density=1e20}",
                "collisions.c={species='electrons', gas='g', process.p={kind='elastic', formula='2e-19 / "
                "sqrt(max(energy, 1e-4))'}}"});
  const Problem problem = thermal_problem({16});
  const Species& electrons = problem.species[0];
  const double cell = problem.grid.spacing(0) / electrons.estimates.debye_length;
  EXPECT_NEAR(worst(folder, "omega_p_dt"), 0.1, 0.003);
  // A tenth of the blocks have a temperature that is 1.3 standard deviations too low.
  EXPECT_NEAR(worst(folder, "cell_over_debye_length") / cell, 1.06, 0.06);
  // The fastest of 32,000 particles has about 4.3 thermal speeds.
  EXPECT_NEAR(worst(folder, "cells_per_step") * cell / 0.1, 4.4, 0.7);
  const double frequency = 1e20 * 2e-19 * std::sqrt(2 * kElementaryCharge / kElectronMass);
  EXPECT_NEAR(worst(folder, "collision_probability") / (frequency * problem.time_step), 1, 0.05);
}

TEST_P(Guard, APlasmaThatOutgrowsItsCellsOrHasTooFewParticlesWarns) {
  const auto warnings = [&](double density, double per_cell) {
    const std::string weight = fmt::format("weight='{} * n0 * debye'", density / per_cell);
    return recorded(
        long_run({"fields={}", "time={step='0.02 / omega_p', steps=1100}",
                  fmt::format(
                      "species={{electrons={{particle='electron', {0}}}, ions={{particle='proton', {0}}}}}",
                      weight),
                  fmt::format("source.s={{species=['electrons', 'ions'], temperature='m_e * v_t^2 J', "
                              "rate='t * omega_p < 1 ? {} * n0 * omega_p : 0'}}",
                              density)}),
        "warnings");
  };
  EXPECT_EQ(warnings(1, 100), "[]");
  EXPECT_THAT(warnings(100, 100),
              AllOf(HasSubstr("Debye lengths of 'electrons' wide"), testing::Not(HasSubstr("noise"))));
  EXPECT_THAT(warnings(2, 3), HasSubstr("particles per cell where they are densest"));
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

TEST_P(Guard, TheEnergyOfAChargedCapacitorIsNoNumericalHeating) {
  const auto folder =
      long_run({"boundary={x_low={field='conductor', particles='reflect'}, x_high={field='conductor', "
                "particles='reflect', resistance=2, capacitance='2 nF', capacitor_voltage='1 kV'}}"});
  const Table history(folder / "history.csv");
  EXPECT_GT(history["total_energy"].back(), 1.1 * history["total_energy"][0]);
  EXPECT_THAT(recorded(folder, "warnings"), Not(HasSubstr("nothing drives")));
}

}  // namespace
}  // namespace tonks
