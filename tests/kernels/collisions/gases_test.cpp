// Gases that vary or evolve.
#include "tests/support/box_fixture.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

const char* const kMirrors =
    "boundary={x_low={field='conductor', particles='reflect'}, x_high={field='conductor', "
    "particles='reflect'}}";

/// Electrons excite the gas g at a constant rate, and lose no energy. This makes 10²³ atoms of m per m³ and
/// second.
class InGases : public InBox {
 protected:
  InGases()
      : InBox(R"(grid = {cells = [20], size = [0.02]}
time = {step = 1e-9, steps = 1000}
numerics.collision_rule = 'per_particle'
fields.self_consistent = false
species.e = {particle = 'electron', density = 1e16, temperature = '0.1 eV', per_cell = 500}
gas.g = {mass = '1e4 amu', temperature = 0, density = 1e21}
gas.m = {mass = '40 amu', temperature = '300 K', diffusion = 0.1}
collisions.c = {species = 'e', gas = 'g', process.p = {kind = 'excitation', threshold = 0, rate = 1e-14, feeds = 'm'}}
)") {}

  /// The gas m alone.
  Table afterglow(const Overrides& overrides) {
    return history(Overrides{"species={}", "collisions={}", "numerics={}",
                             "gas={m={mass='40 amu', temperature='300 K', diffusion=0.1, density=1e18}}",
                             "time={step=1e-6, steps=2000}", "output.history.every=100"} +
                   overrides);
  }
};
TONKS_ON_BOTH_DEVICES(InGases);

TEST_P(InGases, EveryFedAtomArrivesAndEveryConsumedAtomGoes) {
  const Table found = history({"collisions.c.process.p.feeds=['m', 'm']", "species.e.weighting=density",
                               "species.e.density=1e16 * (0.1 + x / 0.02)",
                               "collisions.d={species='e', gas='m', process.q={kind='superelastic', "
                               "threshold='0.1 meV', rate=1e-12}}",
                               "species.e.subcycle=3", "output.history.processes=true"});
  EXPECT_GT(found["d_q_events"].back(), 0.001 * found["c_p_events"].back());
  EXPECT_NEAR(found["m_number"].back(), 2 * found["c_p_events"].back() - found["d_q_events"].back(),
              1e-9 * found["m_number"].back());
}

TEST_P(InGases, TheSteadyProfileIsAParabolaForAnyAcceleration) {
  for (const int acceleration : {5000, 50000}) {
    history({kMirrors, "gas.m.wall_loss=0.1", fmt::format("gas.m.acceleration={}", acceleration),
             "output.fields.average=300"});
    // n = S·(L²/(8D) + L/(2u)) at the centre, with u = (v̄/2)·γ/(2 − γ). The collision rule lowers S by 0.5 %.
    const double wall =
        0.995e23 * 0.01 / (0.5 * std::sqrt(8 * kBoltzmann * 300 / (kPi * 40 * kAtomicMass)) * 0.1 / 1.9);
    const double centre = wall + 0.995e23 * 4e-4 / 0.8;
    const double tolerance = acceleration == 5000 ? 0.07 : 0.025;  // the first run has had 3 time constants
    EXPECT_NEAR(fields().at("m_density", {10, 0, 0}), centre, tolerance * centre);
    EXPECT_NEAR(fields().at("m_density", {0, 0, 0}), wall, tolerance * wall);
  }
}

TEST_P(InGases, TheDecayRateIsRightWhereverTheSurfaceLiesInItsCell) {
  for (const double loss : {1.0, 0.02}) {
    for (const double face : {0.0151, 0.0155, 0.01599}) {
      const Table found = afterglow({"boundary={x_low.field='symmetry', x_high.field='conductor'}",
                                     fmt::format("object.o.inside='x > {}'", face),
                                     fmt::format("gas.m.wall_loss={{o={}}}", loss)});
      // The lowest mode has k·tan(k·L) = u/D.
      const double speed =
          0.5 * std::sqrt(8 * kBoltzmann * 300 / (kPi * 40 * kAtomicMass)) * loss / (2 - loss);
      double k = 1;
      for (int round = 0; round < 200; ++round) k = (k + std::atan(speed / (0.1 * k)) / face) / 2;
      const std::vector<double>& number = found["m_number"];
      EXPECT_NEAR(std::log(number[10] / number[20]) / 1e-3, 0.1 * k * k, 0.004 * 0.1 * k * k)
          << loss << " " << face;
    }
  }
}

TEST_P(InGases, WithoutLossesARoundGridKeepsTheAtomsAndBecomesUniform) {
  const Table found =
      afterglow({"grid={geometry='cylindrical', cells=[12, 9], size=[0.01, 0.01]}",
                 "boundary.r_high.field='conductor'", "object.o.inside='r^2 + (z - 0.0052)^2 < 0.003^2'",
                 "gas.m.wall_loss=0", "gas.m.density=1e18 * (1 + r / 0.01)"});
  EXPECT_LT(largest_change(found["m_number"]), 1e-12 * found["m_number"][0]);
  const double volume = kPi * (1e-6 - 4.0 / 3 * 27e-9);
  for (const Index3& node : {Index3{0, 0, 0}, Index3{12, 0, 4}})
    EXPECT_NEAR(fields().at("m_density", node), found["m_number"][0] / volume,
                0.01 * found["m_number"][0] / volume);
}

TEST_P(InGases, PoolingMakesPairsAndALifetimeAndQuenchingTakeTheirRates) {
  for (const char* weight : {"1e11", "3e11"}) {
    const Table found = afterglow(
        {"species={e={particle='electron', weight=1e11}, i={charge='q_e', mass='40 amu', weight=1e11}}",
         fmt::format("species.i.weight={}", weight), "time={step=1e-5, steps=100}", "gas.m.diffusion=0",
         "grid.size=[200]", "gas.m.density=1e14",
         "reaction.r={species=['m', 'm'], products=['i', 'e'], rate=5e-12, electron_energy='7 eV'}"});
    EXPECT_NEAR(found["m_number"].back() / 2e16, 0.5, 0.003);
    EXPECT_NEAR(found["r_events"].back(), (2e16 - found["m_number"].back()) / 2, 1e6);
    EXPECT_NEAR(found["e_number"].back(), found["r_events"].back(), 0.003 * 5e15);
    EXPECT_NEAR(found["i_number"].back(), found["e_number"].back(), 1e-9 * 5e15);
    EXPECT_NEAR(found["e_kinetic_energy"].back() / found["e_number"].back() / kElementaryCharge, 7.039, 0.02);
  }
  const Table found =
      afterglow({"gas.m.lifetime=4 ms", "gas.g={mass='40 amu', temperature='300 K', density=1e22}",
                 "reaction.r={species=['g', 'm'], products='g', rate=2.5e-20}"});
  EXPECT_NEAR(found["m_number"].back() / found["m_number"][0], std::exp(-1), 0.002);
}

TEST_P(InGases, AGasThatStartsEmptyReachesItsPoolingLimitAtAnyAcceleration) {
  for (const int acceleration : {100, 1000}) {
    const Table found =
        history({fmt::format("gas.m.acceleration={}", acceleration), "gas.m.diffusion=1e-3",
                 "reaction.r={species=['m', 'm'], rate=5e-13}", "output.fields={rates='r', average=500}"});
    // S = 2·k·n².
    EXPECT_NEAR(found["m_number"].back() / 0.02, std::sqrt(0.995e23 / 1e-12), 0.015 * 3.2e17) << acceleration;
    EXPECT_NEAR(fields().at("r_rate", {7, 0, 0}), 0.995e23 / 2, 0.05 * 0.5e23) << acceleration;
  }
}

TEST_P(InGases, QuenchingWithinOneStepTakesEachAtomOnce) {
  for (const double decay : {0.05, 10.0}) {
    const Table found =
        afterglow({"time.steps=10", "gas.g={mass='40 amu', temperature='300 K', density=1e21}",
                   fmt::format("reaction.r={{species=['m', 'g'], rate={}}}", decay * 1e-15)});
    EXPECT_NEAR(found["m_number"].back() / 2e16, std::exp(-10 * decay), 0.002);
    EXPECT_NEAR(found["r_events"].back() + found["m_number"].back(), 2e16, 1e6);
  }
}

TEST_P(InGases, TheLengthOfARunDoesNotChangeItsStart) {
  const Overrides rising{"gas.g={mass='40 amu', temperature='300 K', density='1e21 * t / 1e-3'}",
                         "reaction.r={species=['m', 'g'], rate=2e-18}"};
  const Table longer = afterglow(rising);
  EXPECT_EQ(afterglow(rising + Overrides{"time.steps=1000"})["m_number"][10], longer["m_number"][10]);
}

TEST_P(InGases, AGasThatGrowsTooDenseForTheNullCollisionRuleWarns) {
  const Overrides growing{"numerics={}",
                          "collisions.d={species='e', gas='m', process.q={kind='elastic', rate=1e-12}}"};
  history(growing);
  EXPECT_THAT(record(), testing::Not(HasSubstr("grown so dense")));
  history(growing + Overrides{"gas.m.acceleration=3000"});
  EXPECT_THAT(record(), HasSubstr("grown so dense"));
}

TEST_P(InGases, AGasWithAPeriodOfTenStepsCollides) {
  const Table found =
      history({"gas={g={mass='1e4 amu', temperature=0, density='1e20 * sin(pi * t / 1e-8)^2'}}",
               "collisions.c.process.p={kind='elastic', rate=1e-14}"});
  EXPECT_NEAR(found["c_elastic"].back(), 1e14, 0.05 * 1e14);
}

TEST_P(InGases, TooMuchAccelerationWarns) {
  history({"species.e.per_cell=1",
           "collisions.c={species='e', gas='m', process.p={kind='excitation', threshold=0, rate=1e-11}}",
           "gas={m={mass='40 amu', temperature='300 K', diffusion=0, density=1e18, acceleration=1e5}}"});
  EXPECT_THAT(record(), HasSubstr("Lower its 'acceleration'"));
}

TEST_P(InGases, APuffOfGasCollidesWhereAndWhenItIs) {
  const Table found = history(
      {"gas={g={mass='1e4 amu', temperature=0, density='x < 0.005 && t > 2.505e-7 ? 1e21 * t / 1e-6 : 0'}}",
       "collisions.c.process.p={kind='elastic', rate=1e-14}", "output.history.every=250"});
  EXPECT_EQ(found["c_elastic"][1], 0);
  const double expected = 2e14 * 0.25 * 1e7 * 0.5e-6 * (1 - 0.0625);
  EXPECT_NEAR(found["c_elastic"].back(), expected, 0.03 * expected);  // 11,700 events
}

TEST_P(InGases, IonsTakeTheLocalTemperatureAndAPressureGivesTheLocalDensity) {
  history({"species.e={charge='q_e', mass='40 amu', density=1e16, per_cell=1000}",
           "gas={g={mass='40 amu', temperature='x < 0.01 ? 300 : 1200 * min(t / 1e-7, 1) + 1 K', "
           "pressure='k_B * 300 * 1e22'}}",
           "collisions.c={species='e', gas='g', frame='laboratory', process.p={kind='charge_exchange', "
           "rate=4e-15}}",
           "output.fields={moments=['temperature'], rates='c_p', average=300}"});
  const VtkFile last = fields();
  for (const auto& [node, kelvin] : {std::pair{5, 300.0}, {15, 1201.0}}) {
    EXPECT_NEAR(last.at("e_temperature", {node, 0, 0}) * kElementaryCharge / kBoltzmann, kelvin,
                0.06 * kelvin);
    EXPECT_NEAR(last.at("c_p_rate", {node, 0, 0}) / last.at("e_density", {node, 0, 0}), 4e7 * 300 / kelvin,
                0.06 * 4e7 * 300 / kelvin);
  }
}

TEST_P(InGases, AUniformReactionGivesAUniformDensityOnTheAxis) {
  for (const Overrides& grid :
       std::vector<Overrides>{{"grid.geometry=cylindrical"},
                              {"grid.geometry=cylindrical", "numerics.shape=2", "species.a.weighting=radial"},
                              {"grid.geometry=spherical", "numerics.shape=3", "species.a.weight=0.8"},
                              {"grid.geometry=spherical", "species.a.weight=0.8"}}) {
    // k·n²·t = 10¹¹ m⁻³. The axis gets over 2,500 particles, so its noise is below 2 %.
    afterglow(Overrides{"grid={cells=[3], size=[0.01]}", "boundary.r_high.field=conductor",
                        "time={step=1e-12, steps=200}",
                        "gas.m={mass='40 amu', temperature='300 K', diffusion=0, density=1e18}",
                        "species.a={charge=0, mass='80 amu', weight=400, weighting='equal'}",
                        "reaction.r={species=['m', 'm'], products='a', rate=5e-16}"} +
              grid);
    const VtkFile found = fields();
    EXPECT_THAT(found.point_data.at("a_density"), testing::Each(testing::DoubleNear(1e11, 5e9)))
        << testing::PrintToString(grid);
  }
}

TEST_P(InGases, ARelativisticProductBringsItsKineticEnergy) {
  afterglow({"species={e={particle='electron', weight=1e8}, i={charge='q_e', mass='40 amu', weight=1e8}}",
             "numerics.relativistic=true", "time={step=1e-12, steps=400}", "output.cycles.period=2e-10",
             "reaction.r={species=['m', 'm'], products=['i', 'e'], rate=5e-14, electron_energy='511 keV'}"});
  const Table cycles(last_folder() / "cycles.csv");
  // k·n²·L electrons in a second, of which 2,000 macro-particles give a noise of under 1 %.
  const double power = 5e22 * 0.02 * 511e3 * kElementaryCharge;
  EXPECT_NEAR(cycles["e_birth_power"].back() / power, 1, 0.01);
  EXPECT_NEAR(cycles["e_power"].back() / power, 0, 1e-5);
}

}  // namespace
}  // namespace tonks
