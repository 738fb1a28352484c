#include <numeric>

#include "tests/support/box_fixture.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

/// Ions of both signs, until k·n₀·t = 1. They change their cell in every step.
class Reacting : public InBox {
 protected:
  Reacting()
      : InBox(R"(grid = {cells = [40], size = [0.04]}
time = {step = 5e-5, steps = 20}
fields.self_consistent = false
species.n = {charge = '-q_e', mass = '16 amu', density = 1e16, temperature = '300 K', weight = 1e10}
species.p = {charge = 'q_e', mass = '32 amu', density = 1e16, temperature = '300 K', weight = 1e10}
reaction.r = {species = ['n', 'p'], rate = 1e-13}
)") {}

  /// With 40,000 particles, the result scatters by 0.002.
  double left(const Overrides& overrides) {
    const Table found = history(overrides);
    return found["n_number"].back() / found["n_number"][0];
  }
};
TONKS_ON_BOTH_DEVICES(Reacting);

TEST_P(Reacting, TheLawHoldsForAnyWeightsCountsAndIntervals) {
  for (const Overrides& variant :
       std::vector<Overrides>{{},
                              {"species.p.weight=3.3e10"},
                              {"species.n.weight=4e10", "numerics.precision=double"},
                              {"grid.cells=[20000]"},
                              {"reaction.r.every=10", "species.p.subcycle=3"}}) {
    SCOPED_TRACE(testing::PrintToString(variant));
    const Table found = history(variant);
    const double lost = found["n_number"][0] - found["n_number"].back();
    EXPECT_NEAR(lost, 2e14, 0.015 * 2e14);
    EXPECT_NEAR(found["p_number"][0] - found["p_number"].back(), lost, 1e-9 * lost);
    EXPECT_NEAR(found["r_events"].back(), lost, 1e-9 * lost);
  }
}

TEST_P(Reacting, TheLawHoldsWithRadialWeightsAndAroundAnObject) {
  const Overrides round{"grid={geometry='cylindrical', cells=[6, 5], size=[0.3, 0.3]}",
                        "boundary.r_high={field='conductor', particles='reflect'}", "species.n.per_cell=1500",
                        "species.p.per_cell=1000"};
  EXPECT_NEAR(left(round), 0.5, 0.009);
  EXPECT_NEAR(
      left(round + Overrides{"object.o={inside='r^2 + (z - 0.14)^2 < 0.125^2', particles='reflect'}"}), 0.5,
      0.009);
  EXPECT_NEAR(left(round + Overrides{"grid={geometry='spherical', cells=[30], size=[0.3]}"}), 0.5, 0.009);
}

TEST_P(Reacting, ACrossSectionGivesItsMaxwellianRateAndWarnsAtItsEnd) {
  const double speed = std::sqrt(8 * kBoltzmann * 300 / (kPi * kAtomicMass) * (1.0 / 16 + 1.0 / 32));
  const std::string reaction =
      fmt::format("reaction.r={{species=['n', 'p'], formula={}, max_energy='0.5 eV'}}", 1e-14 / speed);
  // The reactions cool the ions by 1 %.
  EXPECT_NEAR(left({reaction, "species.n.weight=2e9", "species.p.weight=2e9"}), 1 / 1.1, 0.003);
  EXPECT_THAT(record(), testing::Not(HasSubstr("passed the end")));
  history({reaction, "reaction.r.max_energy=0.05 eV"});
  EXPECT_THAT(record(), HasSubstr("passed the end of the table at 0.05 eV"));
}

TEST_P(Reacting, ASpeciesReactsWithItselfAtKTimesTheSquareOfItsDensity) {
  const Table found =
      history({"species.p={charge='-2 * q_e', mass='32 amu', weight=1e10}", "grid.cells=[10000]",
               "reaction.r={species=['n', 'n'], products='p', rate=0.5e-13}"});
  EXPECT_NEAR(found["n_number"].back() / found["n_number"][0], 0.5, 0.008);
  EXPECT_EQ(found["n_count"].back() + 2 * found["p_count"].back(), 40000);
  EXPECT_NEAR(found["p_momentum_x"].back() + found["n_momentum_x"].back(), found["n_momentum_x"][0],
              1e-4 * std::abs(found["n_momentum_x"][0]));
}

TEST_P(Reacting, AnElectronThatDetachesLosesTheThresholdAndFreesAnotherElectron) {
  for (const char* weight : {"species.n.weight=1e16", "species.n.weight=7e16"}) {
    const Table found = history(
        {"species.p={particle='electron', density=1e22, drift=['sqrt(20 * q_e / m_e)', 0, 0], weight=1e16}",
         "reaction.r={species=['p', 'n'], products=['p', 'p'], threshold='6 eV', electron_energy='1 eV', "
         "formula=1e-17, scale=0.1, max_energy='11 eV', every=1}",
         "species.n.density=1e22", weight, "time.step=1e-12", "output.history.processes=true"});
    const double events = found["r_events"].back();
    // An electron of 10 eV reacts once, so n_e and n fall together. k·n₀·t = 0.375.
    EXPECT_NEAR(events / 4e20, 0.375 / 1.375, 0.008);
    EXPECT_NEAR(found["p_number"].back() - found["p_number"][0], events, 1e-8 * events);
    EXPECT_NEAR(found["n_number"][0] - found["n_number"].back(), events, 1e-8 * events);
    const double lost = found["kinetic_energy"][0] - found["kinetic_energy"].back();
    EXPECT_NEAR(found["r_energy_loss"].back(), lost, 1e-5 * lost);
    EXPECT_NEAR(lost / events / kElementaryCharge, 6 - 1 + 0.039, 0.05);
  }
}

TEST_P(Reacting, OneEventMayCreateSeveralParticlesOfOneSpecies) {
  const Table found =
      history({"species.e={particle='electron', density=1e16, temperature='1 eV', weight=4e10}",
               "species.n.weight=4e10", "species.p={charge='q_e', mass='16 amu', weight=4e10}",
               "time={step=5e-6, steps=200}",
               "reaction.r={species=['e', 'n'], products=['e', 'e', 'e', 'p'], rate=1e-13, every=1}"});
  // dn/dt = −k·n·(3·n₀ − 2·n).
  EXPECT_NEAR(found["n_number"].back() / 4e14, 3 / (2 + std::exp(3.0)), 0.01);
  EXPECT_NEAR(found["e_number"].back(), 4e14 + 2 * found["r_events"].back(), 1e6);
}

TEST_P(Reacting, TheChargeOnTheGridFollowsTheParticlesAndTheRateSumsToTheEvents) {
  const Table found = history({"species.p.weight=2.7e10", "species.p.subcycle=7", "species.n.subcycle=30",
                               "reaction.r.every=2", "output.fields={average=20, rates='r'}",
                               "output.maps.now={period=1e-4, periods=1, moments=[]}"});
  const auto total = [](const std::vector<double>& values) {
    return 1e-3 * std::accumulate(values.begin(), values.begin() + 40, 0.0);
  };
  EXPECT_NEAR(1e-3 * total(fields().point_data.at("r_rate")), found["r_events"].back(),
              1e-5 * found["r_events"].back());
  const VtkFile map(read_series(last_folder() / "maps/now.pvd").back().file);
  for (const std::string name : {"n", "p"})
    EXPECT_NEAR(total(map.point_data.at(name + "_density")), found[name + "_number"].back(),
                1e-5 * found[name + "_number"].back());
}

}  // namespace
}  // namespace tonks
