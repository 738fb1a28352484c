#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "kernels/diagnostics/kinematics.hpp"
#include "kernels/push/deposit.hpp"
#include "tests/support/box_fixture.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

/// 1e5 electrons of 10 eV along x, in a cold and heavy gas.
const char* const kBeam = R"(constants.v = 'sqrt(2 * 10 * q_e / m_e)'
grid = {cells = [8], size = [1]}
time = {step = 1e-11, steps = 1000}
fields.self_consistent = false
species.e = {particle = 'electron', density = 1e5, weight = 1, drift = ['v', 0, 0]}
species.i = {charge = 'q_e', mass = '1e4 amu', weight = 1}
gas.g = {mass = '1e4 amu', temperature = 0, density = 1e20}
collisions.c = {species = 'e', gas = 'g', max_energy = '20 eV', process.p = {kind = 'elastic', formula = 1e-19}}
output.history.every = 1000
)";
constexpr double kBeamSpeed = 1.875537e6;
constexpr double kBeamFrequency = 1e20 * 1e-19 * kBeamSpeed;

class Colliding : public InBox {
 protected:
  Colliding() : InBox(kBeam) {}
};
TONKS_ON_BOTH_DEVICES(Colliding);

double electronvolts(const Vec3<double>& v) { return energy_in_ev(v, kElectronMass); }

std::string process(const std::string& keys) {
  return "collisions.c.process.p={formula=1e-19, " + keys + "}";
}

TEST_P(Colliding, SubcycledParticlesCollideAsOften) {
  for (const char* subcycle : {"species.e.subcycle=1", "species.e.subcycle=10"}) {
    const Table found = history({subcycle, "time.steps=2000"});
    // 37,500 events scatter by 0.5 %.
    EXPECT_NEAR(found["c_elastic"].back() / 1e5 / 2e-8, kBeamFrequency, 0.016 * kBeamFrequency);
    EXPECT_EQ(found["c_ionization"].back(), 0);
  }
  const Table longer = history({"species.e.subcycle=10", "time.steps=30000"});
  EXPECT_NEAR(longer["c_elastic"].back() / 1e5 / 3e-7, kBeamFrequency, 0.01 * kBeamFrequency);
}

TEST_P(Colliding, EachRuleGivesItsProbabilityAndAHighOneWarns) {
  const Overrides coarse{"time.step=2e-8", "time.steps=20"};
  const double own = kBeamFrequency * 2e-8;
  const double peak = own * std::sqrt(2.0);
  EXPECT_NEAR(history(coarse)["c_elastic"].back() / 2e6, -std::expm1(-peak) * own / peak, 0.0015);
  const auto folder = run_deck(kBeam, coarse + Overrides{"numerics.collision_rule=per_particle"});
  EXPECT_NEAR(Table(folder / "history.csv")["c_elastic"].back() / 2e6, -std::expm1(-own), 0.0015);
  EXPECT_THAT(contents(folder / "run.json"), HasSubstr("31 % of 'e' collide in each push"));
}

TEST_P(Colliding, PassingTheEndOfATableWarns) {
  EXPECT_THAT(contents(run_deck(kBeam, {"collisions.c.max_energy=9 eV", "time.steps=5"}) / "run.json"),
              HasSubstr("passed the end of the table of 'p' at 9 eV"));
  EXPECT_THAT(contents(run_deck(kBeam, {"time.steps=5"}) / "run.json"), HasSubstr("\"warnings\": []"));
}

TEST_P(Colliding, ElasticScatteringIsIsotropicAndRecoilTakesEnergy) {
  const Table found = history({"gas.g.mass=100 * m_e", "time.step=1e-10", "time.steps=100"});
  // A collision takes 2mM/(m + M)² of the energy and M/(m + M) of the momentum, on average.
  const double events = found["c_elastic"].back() / 1e5;
  EXPECT_NEAR(std::log(found["e_kinetic_energy"].back() / found["e_kinetic_energy"][0]) / events,
              -200.0 / 10201, 5e-4);
  EXPECT_NEAR(std::log(found["e_momentum_x"].back() / found["e_momentum_x"][0]) / events, -100.0 / 101, 0.03);
}

TEST_P(Colliding, ExcitationTakesItsThresholdAlsoFromRelativisticElectrons) {
  const Table found = history({process("kind='excitation', threshold='6 eV'")});
  EXPECT_NEAR(found["e_kinetic_energy"].back() / kElementaryCharge, 1e6 - 6 * found["c_excitation"].back(),
              5);
  const Table fast = history({process("kind='excitation', threshold='50 keV'"), "numerics.relativistic=true",
                              "constants.v=0.8 * c", "collisions.c.max_energy=1 MeV", "time.step=1e-13",
                              "time.steps=100", "numerics.precision=double"});
  const double events = fast["c_excitation"].back();
  EXPECT_NEAR(events, 1e5 * 10 * 0.8 * kSpeedOfLight * 1e-11, 200);
  EXPECT_NEAR((fast["e_kinetic_energy"][0] - fast["e_kinetic_energy"].back()) / kElementaryCharge / events,
              5e4, 1);
}

TEST_P(Colliding, IonizationSharesWhatIsLeftByEachRule) {
  // Of 4 eV. The lesser part of a uniform split is a quarter, and Opal's mean is w·ln(1 + u²)/2·atan u, with
  // u = W/2w.
  for (const auto& [rule, lesser] :
       {std::pair{"sharing='equal'", 2.0},
        {"sharing='uniform'", 1.0},
        {"sharing='opal', opal_energy='1 eV'", std::log(5) / 2 / std::atan(2)}}) {
    double sum = 0;
    double count = 0;
    for (const Vec3<double>& v :
         velocities({process(fmt::format("kind='ionization', threshold='6 eV', {}", rule))})) {
      sum += electronvolts(v) < 9 ? std::min(electronvolts(v), 4 - electronvolts(v)) : 0;
      count += electronvolts(v) < 9 ? 1 : 0;
    }
    EXPECT_NEAR(sum / count, lesser, 0.02) << rule;
  }
  for (const Vec3<double>& v :
       velocities({process("kind='ionization', threshold='6 eV', sharing='uniform', angles='binary'")})) {
    if (electronvolts(v) > 9) continue;
    ASSERT_NEAR(v[0] / std::sqrt(dot(v, v)), std::sqrt(electronvolts(v) / 4), 0.02);
  }
}

TEST_P(Colliding, ProductsOfAnyWeightKeepTheChargeAndTakeTheGasTemperature) {
  for (const double weight : {1.0, 0.3, 2.5}) {
    const Table found = history({process("kind='ionization', threshold='6 eV', ions='i'"),
                                 fmt::format("species.i.weight={}", weight), "gas.g.temperature=0.01 eV"});
    const double events = found["c_ionization"].back();
    EXPECT_NEAR(events, -1e5 * std::expm1(-kBeamFrequency * 1e-8), 500);
    EXPECT_EQ(found["e_count"].back(), 1e5 + events);
    EXPECT_NEAR(found["i_created"].back(), events, weight == 1 ? 0 : 0.03 * events);
    EXPECT_NEAR(found["i_kinetic_energy"].back() / found["i_created"].back() / kElementaryCharge, 0.015,
                6e-4);
  }
}

TEST_P(Colliding, AttachmentTakesElectronsAtItsRate) {
  const auto folder = run_deck(kBeam, {process("kind='attachment', negative_ions='i'"),
                                       "species.i.charge=-q_e", "time.step=1e-10", "output.history.every=1"});
  const Table found(folder / "history.csv");
  const std::vector<double>& count = found["e_count"];
  EXPECT_NEAR(count.back(), 1e5 * std::exp(-kBeamFrequency * 1e-7), 450);
  EXPECT_EQ(count.back() + found["i_count"].back(), 1e5);
  EXPECT_EQ(found["c_attachment"].back(), found["i_count"].back());
  EXPECT_THAT(contents(folder / "run.json"), HasSubstr("\"particle_steps\": 100000000,"));
}

TEST_P(Colliding, MixturesAndProfilesWeighEachGasByItsDensity) {
  const auto folder = run_deck(
      kBeam, {"gas.h={mass='1e4 amu', temperature=0, density='x < 0.5 ? 6e20 : 0'}", "time.step=1e-12",
              "collisions.d={species='e', gas='h', max_energy='20 eV', process.p={kind='ionization', "
              "threshold='6 eV', formula=1e-19}}",
              "output.fields={average=1000, moments=['ionization_rate']}"});
  const Table found(folder / "history.csv");
  EXPECT_NEAR(found["c_elastic"].back(), 1e5 * kBeamFrequency * 1e-9, 180);
  EXPECT_NEAR(found["d_ionization"].back(), 0.5e5 * -std::expm1(-6 * kBeamFrequency * 1e-9), 280);
  const std::vector<double> rate =
      VtkFile(read_series(folder / "fields.pvd").back().file).point_data.at("d_ionization_rate");
  EXPECT_NEAR(std::accumulate(rate.begin(), rate.end() - 1, 0.0) / 8 * 1e-9, found["d_ionization"].back(),
              0.01);
  EXPECT_EQ(rate[6], 0);
}

/// Ions of 10 eV, whose cross section begins between their two energies.
Overrides ion_beam(const std::string& keys, const std::string& frame) {
  return {
      "species.e={charge='q_e', mass='1e4 amu', density=1e4, weight=1, drift=['sqrt(20 * q_e / (1e4 * "
      "amu))', 0, 0]}",
      "time.step=1e-6", "time.steps=200",
      "collisions.c.process.p={formula='energy > 7 ? 1e-19 : 0', " + keys + "}",
      "collisions.c.frame=" + frame};
}

TEST_P(Colliding, IonsTablesAreReadInTheirFrame) {
  EXPECT_EQ(history(ion_beam("kind='backward'", "center_of_mass"))["c_backward"].back(), 0);
  for (const std::string kind : {"backward", "charge_exchange"}) {
    const Table found = history(ion_beam("kind='" + kind + "'", "laboratory"));
    const double left = 1 - found["c_" + kind].back() / 1e4;
    EXPECT_NEAR(left, std::exp(-10 * 439.28 * 2e-4), 0.02);
    EXPECT_NEAR(found["e_kinetic_energy"].back() / found["e_kinetic_energy"][0], left, 1e-6);
  }
  const Table other = history(ion_beam("kind='charge_exchange', ions='i'", "laboratory"));
  EXPECT_EQ(other["i_count"].back(), other["c_charge_exchange"].back());
  EXPECT_EQ(other["e_count"].back() + other["i_count"].back(), 1e4);
}

TEST_P(Colliding, ColdIonsInAColdGasStayFinite) {
  const Table found =
      history({"species.i.density=1e3", "species.i.mass=39.95 amu", "gas.g.mass=39.95 amu", "time.step=1e-8",
               "collisions.c={species='i', gas='g', cross_sections='builtin:argon'}", "time.steps=50"});
  EXPECT_EQ(found["i_kinetic_energy"].back(), 0);
  EXPECT_EQ(found["i_count"].back(), 1e3);
}

TEST_P(Colliding, SlowElectronsTakeOnTheTemperatureOfTheGas) {
  const Table found =
      history({"gas.g={mass='10 * m_e', temperature='0.5 eV', density=1e20}", "time={step=2e-9, steps=5000}",
               "species.e.density=5000", "output.history.every=50"});
  EXPECT_NEAR(mean_after(found["e_kinetic_energy"], 0.5) / 5000 / kElementaryCharge, 0.75, 0.015);
}

/// A plasma that ionises, attaches and exchanges charge fast.
Overrides reacting() {
  return {"species.electrons.temperature=10 eV",
          "species.ions={charge='q_e', mass='20 * m_e', subcycle=2}",
          "species.negative={charge='-q_e', mass='20 * m_e'}",
          "gas.g={mass='20 * m_e', temperature='0.1 eV', density=1e21}",
          "collisions.c={species='electrons', gas='g', ions='ions', negative_ions='negative', "
          "sharing='opal', process={a={kind='elastic', formula=5e-20}, "
          "b={kind='ionization', threshold='5 eV', formula=5e-20}, c={kind='attachment', formula=5e-20}}}",
          "collisions.d={species='ions', gas='g', frame='laboratory', process.a={kind='isotropic', "
          "formula=3e-19}}",
          "time.steps=60"};
}

Problem reacting_problem(const std::vector<int>& cells, const Overrides& more) {
  const double weight = thermal_problem(cells).species[0].weight;
  return thermal_problem(cells, reacting() + more +
                                    Overrides{fmt::format("species.ions.weight={}", 0.7 * weight),
                                              fmt::format("species.negative.weight={}", weight)});
}

TEST_P(Colliding, BitsDependOnNeitherThreadsTilesNorOutputAndChargeStaysExact) {
  int round = 0;
  for (const std::vector<int>& cells : std::vector<std::vector<int>>{{1201}, {37, 41}, {9, 11, 13}}) {
    for (const Overrides& method :
         std::vector<Overrides>{{}, {"numerics.precision=double", "numerics.shape=2"}}) {
      const Overrides walls = ++round % 2 == 0
                                  ? Overrides{}
                                  : Overrides{"boundary={x_low.field='conductor', x_high.field='conductor'}"};
      FinishedRun plain(device(), reacting_problem(cells, method + walls));
      const auto other = open({.tiles = TileShape{4, 1, 512, 0.01},
                               .sort_interval = 3,
                               .instruction_set = InstructionSet::baseline},
                              1);
      const FinishedRun varied(
          *other, reacting_problem(cells, method + walls + Overrides{"output.history.every=30"}));
      EXPECT_EQ(plain.hash(), varied.hash()) << round;
      EXPECT_EQ(plain.rows.back().collisions[0].events, varied.rows.back().collisions[0].events);
      EXPECT_GT(plain.rows.back().collisions[0].events[3], 100);
      for (int i = 0; i < std::ssize(varied.problem.species); ++i) {
        const Population& population = varied.simulation.populations()[i];
        const std::vector<u64> charges = population.charge.download();
        EXPECT_EQ(std::accumulate(charges.begin(), charges.end(), u64{0}),
                  varied.simulation.boundaries().counts(i).alive * population.dynamics.unit);
      }
    }
  }
}

}  // namespace
}  // namespace tonks
