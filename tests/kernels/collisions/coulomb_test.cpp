#include "core/physics/coulomb.hpp"

#include "tests/support/box_fixture.hpp"

namespace tonks {
namespace {

/// Electrons of 100 eV along the last component, among fixed protons. The run lasts for ν₀·t = 0.5.
class Coulomb : public InBox {
 protected:
  Coulomb()
      : InBox(
            R"(constants = {v = 'sqrt(200 * q_e / m_e)', nu = '4 * pi * (q_e^2 / (4 * pi * epsilon_0 * m_e))^2 * 1e21 / v^3'}
grid = {cells = [50], size = [1e3]}
time = {step = '0.02 / nu', steps = 25}
fields.self_consistent = false
species.e = {particle = 'electron', density = 1e20, per_cell = 400, drift = [0, 0, 'v']}
species.i = {particle = 'proton', density = 1e20, per_cell = 20, mobile = false, loading = 'quiet'}
coulomb.c = {species = ['e', 'i'], logarithm = 10}
)") {}

  /// ν₀·t, from the decay of the momentum.
  double deflection(const Overrides& overrides) {
    const Table found = history(overrides);
    return std::log(found["e_momentum_z"][0] / found["e_momentum_z"].back());
  }
};
TONKS_ON_BOTH_DEVICES(Coulomb);

TEST(CoulombFormulas, ADeflectionKeepsTheSpeedAndHasTheMeanOfTheTheory) {
  for (const double s : {1e-6, 0.019, 0.5, 1.2, 3.0, 1e9}) {
    double mean = 0;
    for (int k = 0; k < 1000; ++k) mean += coulomb_versine(s, (k + 0.5) / 1000) / 1000;
    EXPECT_NEAR(mean, -std::expm1(-s), 1e-5 * mean) << s;
  }
  for (const Vec3<double>& g : {Vec3<double>{{0, 0, 5}}, {{0, 0, -5}}, {{3, -4, 0}}, {{0, 3, -4}}}) {
    const Vec3<double> turned = g + deflection(g, 5.0, 0.3, 0.17);
    EXPECT_NEAR(dot(turned, turned), 25, 1e-13);
    EXPECT_NEAR(dot(turned, g), 25 * 0.7, 1e-13);
  }
}

TEST_P(Coulomb, OnFixedIonsEachLegendreMomentDecaysAtItsOwnRate) {
  for (const Overrides& variant : std::vector<Overrides>{
           {}, {"numerics.precision=double", "coulomb.c.species=['i', 'e']"}, {"species.i.per_cell=900"}}) {
    const std::vector<Vec3<double>> all = velocities(variant);
    const auto cosine = [](const Vec3<double>& v) { return v[2] / std::sqrt(dot(v, v)); };
    // With 20,000 particles, the means scatter by 0.003.
    EXPECT_NEAR(mean_of(all, cosine), std::exp(-0.5), 0.01);
    EXPECT_NEAR(mean_of(all, [&](const auto& v) { return 1.5 * cosine(v) * cosine(v) - 0.5; }),
                std::exp(-1.5), 0.013);
    EXPECT_NEAR(mean_of(all, [](const auto& v) { return energy_in_ev(v, kElectronMass); }), 100, 1e-3);
  }
}

TEST_P(Coulomb, TheRateHoldsWithAnIntervalAndASubcycle) {
  EXPECT_NEAR(deflection({"coulomb.c.every=5", "species.e.subcycle=2"}), 0.5, 0.015);
}

TEST_P(Coulomb, TheRateHoldsInEveryGeometry) {
  const std::string walls = "{field='conductor', particles='reflect'}";
  EXPECT_NEAR(deflection({"grid={cells=[37, 3], size=[1e3, 1e3]}", "species.e.per_cell=200"}), 0.5, 0.015);
  EXPECT_NEAR(deflection({"grid={cells=[9, 11, 3], size=[1e3, 1e3, 1e3]}", "species.e.per_cell=80"}), 0.5,
              0.015);
  for (const char* weighting : {"radial", "equal"}) {
    EXPECT_NEAR(deflection({"grid={geometry='cylindrical', cells=[8, 8], size=[1e3, 1e3]}",
                            "boundary.r_high=" + walls, fmt::format("species.e.weighting={}", weighting),
                            "species.i.per_cell=200"}),
                0.5, 0.02)
        << weighting;
  }
}

TEST_P(Coulomb, ACutCellCountsOnlyItsOpenVolume) {
  // The gap is 1.6 cells wide, and both of its cells are cut.
  EXPECT_NEAR(deflection({"grid={cells=[6], size=[6e3]}",
                          "boundary={x_low.field='conductor', x_high.field='conductor'}",
                          "object.o={inside='x < 2.3e3 || x > 3.9e3', particles='reflect'}",
                          "species.e.per_cell=4000", "species.i.per_cell=400"}),
              0.5, 0.015);
}

TEST_P(Coulomb, TheLocalLogarithmIsThatOfTheFormulary) {
  // NRL Plasma Formulary, for Te above 10 eV: ln Λ = 24 − ln(√n/Te), with n in cm⁻³. Conventions differ by
  // about 0.5.
  const Overrides warm{"species.e.temperature=50 eV", "species.e.drift=[0, 0, '0.2 * v']", "time.steps=5"};
  const double ratio = deflection(warm + Overrides{"coulomb.c={species=['e', 'i']}"}) / deflection(warm);
  EXPECT_NEAR(10 * ratio, 24 - std::log(1e7 / 50), 0.7);
}

TEST_P(Coulomb, TheRateWithinASpeciesDoesNotDependOnTheCountOfACell) {
  // NRL Plasma Formulary: with 6 eV across and 12 eV along x, the temperature across rises at first
  // by 2.067e8 eV/s.
  for (const int per_cell : {2, 3, 50}) {
    const Overrides warm{fmt::format("grid={{cells=[{}], size=[1e-3]}}", 300000 / per_cell),
                         "time={step=1e-10, steps=5}", "coulomb.c.species='e'",
                         fmt::format("species={{e={{particle='electron', density=1e20, per_cell={}, "
                                     "temperature=['12 eV', '6 eV', '6 eV']}}}}",
                                     per_cell)};
    const std::vector<Vec3<double>> all = velocities(warm);
    const std::vector<Vec3<double>> before = velocities(warm + Overrides{"time.steps=0"});
    const auto across = [](const Vec3<double>& v) { return energy_in_ev({{0, v[1], v[2]}}, kElectronMass); };
    // The noise is 4 %, and the rate falls by 4 % during the run.
    EXPECT_NEAR(mean_of(all, across) - mean_of(before, across), 0.97 * 2.067e8 * 5e-10, 0.012) << per_cell;
  }
}

TEST_P(Coulomb, KeepsMomentumAndEnergyWithAnyWeights) {
  const Overrides mixed{
      "species.e={particle='electron', density='1e20 * (1.1 + sin(x / 100))', per_cell=3, temperature='30 "
      "eV', drift=['v', 0, 0]}",
      "species.i={charge='q_e', mass='3 * m_e', density=1e20, per_cell=3, temperature='5 eV'}",
      "coulomb={ee.species='e', ii.species='i', ei.species=['e', 'i']}", "numerics.precision=double"};
  for (const Overrides& weights :
       std::vector<Overrides>{{"species.e.density=1e20"},
                              {"species.i.per_cell=31"},
                              {"species.e.weighting=density", "species.e.per_cell=70"}}) {
    const Table found = history(mixed + weights);
    EXPECT_LT(largest_change(found["kinetic_energy"]), 1e-11 * found["kinetic_energy"][0]);
    EXPECT_NEAR(found["e_momentum_x"].back() + found["i_momentum_x"].back(),
                found["e_momentum_x"][0] + found["i_momentum_x"][0], 1e-11 * found["e_momentum_x"][0]);
    EXPECT_LT(found["e_momentum_x"].back(), 0.9 * found["e_momentum_x"][0]);
  }
}

TEST_P(Coulomb, TwoSpeciesWithUnequalWeightsStayInEquilibrium) {
  for (const auto& [electrons, ions] : {std::pair{10, 60}, {60, 10}}) {
    // The run lasts for several times of equilibration.
    const Table found = history(
        {"grid={cells=[640], size=[1]}", "time={step=1e-9, steps=100}", "output.history.every=1",
         fmt::format("species.e={{particle='electron', density=1e20, per_cell={}, temperature='8 eV'}}",
                     electrons),
         fmt::format(
             "species.i={{charge='q_e', mass='2 * m_e', density=1e20, per_cell={}, temperature='8 eV'}}",
             ions),
         "coulomb={ee.species='e', ii.species='i', ei.species=['e', 'i']}"});
    const auto late = [&](const char* column) {
      return mean_of(std::span(found[column]).subspan(40), [](double value) { return value; });
    };
    EXPECT_NEAR(late("e_kinetic_energy") / late("i_kinetic_energy"), 1, 0.025) << electrons;
  }
}

TEST_P(Coulomb, APlasmaThatGrowsTooDenseForItsIntervalWarns) {
  const Overrides growing{"species={e={particle='electron', weight=1e20}}", "time={step=1e-10, steps=200}",
                          "source.s={species='e', rate=1e27, temperature='2 eV'}",
                          "coulomb.c={species='e', every=1}"};
  history(growing);
  EXPECT_THAT(record(), testing::Not(testing::HasSubstr("too weak")));
  history(growing + Overrides{"coulomb.c.every=100", "source.s.rate=1e28"});
  EXPECT_THAT(record(), testing::HasSubstr("the collisions are too weak"));
}

TEST_P(Coulomb, ParticlesWithTheSameHashDoNotSpoilTheSums) {
  // A source draws the ids at random. So about five pairs in these two cells share the word that is hashed.
  const Table found =
      history({"species={e={particle='electron', weight=1e17, max_count=1e6}}", "grid.cells=[2]",
               "time={step=1e-10, steps=4}", "numerics.precision=double",
               "source.s={species='e', rate='t < 1e-10 ? 3e29 : 0', temperature=['4 eV', '1 eV', '1 eV']}",
               "coulomb.c.species='e'", "output.history.every=1"});
  EXPECT_GT(found["e_count"].back(), 290000);
  EXPECT_NEAR(found["e_kinetic_energy"][4] / found["e_kinetic_energy"][2], 1, 1e-10);
}

TEST_P(Coulomb, AColdBeamAndAnEmptySpeciesStayAsTheyAre) {
  const Table found = history({"species.e.weighting=density", "species.e.density=1e20 * (1 + x / 1e3)",
                               "species.i={particle='proton', weight=1e9}",
                               "coulomb={ee.species='e', ei.species=['e', 'i']}"});
  EXPECT_LT(largest_change(found["e_kinetic_energy"]), 1e-6 * found["e_kinetic_energy"][0]);
  EXPECT_EQ(found["e_momentum_x"].back(), 0);
}

}  // namespace
}  // namespace tonks
