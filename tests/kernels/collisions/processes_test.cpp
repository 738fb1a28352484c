// The processes that ExtendedMccKernel adds, and the output of single processes.
#include <numeric>

#include "core/physics/scattering.hpp"
#include "tests/support/box_fixture.hpp"

namespace tonks {
namespace {

/// 50,000 electrons of 100 eV along x, in a cold gas, for N·σ·v·t = 1.
class Processes : public InBox {
 protected:
  Processes()
      : InBox(R"(constants.v = 'sqrt(200 * q_e / m_e)'
grid = {cells = [8], size = [1]}
time = {step = '0.002 / (10 * v)', steps = 500}
fields.self_consistent = false
species.b = {particle = 'electron', density = 5e4, weight = 1, drift = ['v', 0, 0]}
species.i = {charge = 'q_e', mass = '40 amu', weight = 1}
species.e = {particle = 'electron', weight = 1}
species.a = {charge = 0, mass = '40 amu', weight = 1}
gas.g = {mass = '40 amu', temperature = 0, density = 1e20}
collisions.c = {species = 'b', gas = 'g', max_energy = '101 eV', process.p = {kind = 'elastic', formula = 1e-19}}
output.history = {every = 500, processes = true}
)") {}

  /// The beam consists of ions of 20 amu and 90 eV, which is 60 eV in the centre-of-mass frame.
  static Overrides of_ions(int charge, const std::string& keys) {
    return {"constants.v='sqrt(180 * q_e / (20 * amu))'",
            fmt::format(
                "species.b={{charge='{} * q_e', mass='20 amu', density=5e4, weight=1, drift=['v', 0, 0]}}",
                charge),
            fmt::format("collisions.c={{species='b', gas='g', frame='center_of_mass', max_energy='61 eV', "
                        "process.p={{formula=1e-19, {}}}}}",
                        keys)};
  }
};
TONKS_ON_BOTH_DEVICES(Processes);

TEST(Okhrimovskyy, TheMeanOfTheSamplesIsTheRatioOfTheCrossSections) {
  for (const double xi : {-0.5, 0.0, 5e-4, 0.12816, 0.8, 0.99324}) {
    double mean = 0;
    for (int k = 0; k < 100000; ++k) mean += (1 - okhrimovskyy_cosine(xi, (k + 0.5) * 1e-5)) * 1e-5;
    EXPECT_NEAR(mean, okhrimovskyy_transfer(xi), 1e-6) << xi;
  }
  EXPECT_NEAR(okhrimovskyy_transfer(0.8), 0.36797, 1e-5);
}

TEST_P(Processes, ForwardScatteringHasMoreEventsAndTheSameTransferOfMomentumAndEnergy) {
  const Table found = history({"collisions.c.scattering=okhrimovskyy"});
  EXPECT_NEAR(found["b_momentum_x"].back() / found["b_momentum_x"][0], std::exp(-1), 0.009);
  EXPECT_NEAR(found["c_p_events"].back() / 5e4, 1 / 0.17214, 0.07);
  const double recoil = 2 * kElectronMass / (40 * kAtomicMass) * found["b_kinetic_energy"][0];
  EXPECT_NEAR(found["c_p_energy_loss"].back(), recoil, 0.03 * recoil);
}

TEST_P(Processes, TheTalliesOfTheProcessesAddUpToTheChangeOfTheEnergy) {
  const Overrides all{
      "collisions.c.ions=i",
      "species.n={charge='-q_e', mass='40 amu', weight=2}",
      "collisions.c.negative_ions=n",
      "collisions.c.process.x={kind='excitation', threshold='7 eV', formula=5e-20, "
      "scattering='okhrimovskyy'}",
      "collisions.c.process.z={kind='ionization', threshold='15 eV', formula=3e-20, sharing='opal'}",
      "collisions.c.process.t={kind='attachment', formula=1e-20}",
      "output.fields={average=500, rates=['c_x', 'c_t']}",
      "numerics.precision=double",
      "time.steps=500"};
  for (const char* weighting : {"species.b.weighting=equal", "species.b.max_count=1e6"}) {
    const Table found = history(all + Overrides{weighting});
    double sum = 0;
    for (const char* name : {"p", "x", "z", "t"}) sum += found[fmt::format("c_{}_energy_loss", name)].back();
    EXPECT_NEAR(sum, found["b_kinetic_energy"][0] - found["b_kinetic_energy"].back(), 1e-6 * sum);
    EXPECT_NEAR(found["c_x_energy_loss"].back() / found["c_x_events"].back() / kElementaryCharge, 7, 0.005);
    EXPECT_NEAR(found["c_z_energy_loss"].back() / found["c_z_events"].back() / kElementaryCharge, 15, 0.005);
    EXPECT_EQ(found["c_z_events"].back(), found["c_ionization"].back());
    const std::vector<double> rate = fields().point_data.at("c_x_rate");
    EXPECT_NEAR(std::accumulate(rate.begin(), rate.end() - 1, 0.0) / 8 * found["time"].back(),
                found["c_x_events"].back(), 1e-3);
  }
}

TEST_P(Processes, TheOutputOfSingleProcessesChangesNoBit) {
  const Overrides ionizing{
      "collisions.c.process.z={kind='ionization', threshold='15 eV', formula=3e-20, ions='i'}",
      "time.steps=100"};
  const std::vector<double> with = history(ionizing)["kinetic_energy"];
  EXPECT_EQ(with, history(ionizing + Overrides{"output.history.processes=false"})["kinetic_energy"]);
}

TEST_P(Processes, ADetachedElectronHasItsEnergyAndTheAtomFliesOn) {
  const Table found =
      history(of_ions(-1, "kind='detachment', electrons='e', electron_energy='2 eV', feeds='a'"));
  const double events = found["c_detachment"].back();
  EXPECT_NEAR(events / 5e4, 1 - std::exp(-1), 0.007);
  EXPECT_EQ(found["b_number"].back() + found["e_number"].back(), 5e4);
  EXPECT_NEAR(found["e_kinetic_energy"].back() / events / kElementaryCharge, 2.0025, 0.002);
  EXPECT_NEAR(found["a_momentum_x"].back() / (40 * events), found["b_momentum_x"][0] / (20 * 5e4),
              1e-5 * found["b_momentum_x"][0] / 1e6);
  EXPECT_NEAR(found["c_p_energy_loss"].back() / events / kElementaryCharge, 90, 1e-3);
}

TEST_P(Processes, AnIonThatIonizesKeepsTheMomentumAndSpendsTheThreshold) {
  const Table found = history(of_ions(1, "kind='ionization', threshold='35 eV', ions='i', electrons='e'"));
  const double events = found["c_ionization"].back();
  EXPECT_NEAR(events / 5e4, 1 - std::exp(-1), 0.007);  // after one event, the energy is below the threshold
  EXPECT_EQ(found["i_number"].back(), events);
  EXPECT_EQ(found["e_number"].back(), events);
  EXPECT_NEAR(found["b_momentum_x"].back() + found["i_momentum_x"].back(), found["b_momentum_x"][0],
              1e-5 * found["b_momentum_x"][0]);
  EXPECT_NEAR((found["kinetic_energy"][0] - found["kinetic_energy"].back()) / events / kElementaryCharge, 35,
              0.002);
}

TEST_P(Processes, LightProductsAreCountedBeforeTheyAreMade) {
  const Table found = history(
      {"collisions.c.process.p={kind='excitation', threshold='1 eV', formula=1e-19, feeds=['a', 'a'], "
       "feed_fraction=0.25}",
       "species.a.weight=0.002", "gas.g.temperature=500 K", "time.steps=20", "time.step=0.004 / (10 * v)"});
  EXPECT_NEAR(found["a_number"].back() / found["c_excitation"].back(), 0.5, 0.04);
  EXPECT_NEAR(found["a_kinetic_energy"].back() / found["a_number"].back() / (1.5 * kBoltzmann), 500, 3);
}

TEST_P(Processes, DetailedBalanceKeepsTheElectronsAtTheTemperatureOfTheLevels) {
  // The levels are 3 eV apart, and their densities are those of 2 eV.
  const Table found =
      history({"species.b={particle='electron', density=2e4, weight=1, temperature='5 eV'}",
               "time={step=1e-9, steps=1500}", "output.history.every=50",
               "gas.m={mass='40 amu', temperature='1 K', density='3e20 * exp(-1.5)', diffusion=0}",
               "numerics.collision_rule=per_particle",
               "collisions.c.process={p={kind='excitation', threshold='3 eV', formula='1e-19 * min(energy - "
               "3, 1)', feeds='m'}}",
               "collisions.d={species='b', gas='m', process.s={kind='superelastic', degeneracy=3}}"});
  const auto late = [&](const char* column) { return found[column].back() - found[column][15]; };
  EXPECT_NEAR(late("d_s_energy_loss") / late("d_s_events") / kElementaryCharge, -3, 0.002);
  // An electron keeps its energy modulo 3 eV, so the distribution becomes only nearly a Maxwellian.
  EXPECT_NEAR(mean_after(found["b_kinetic_energy"], 0.5) / 2e4 / kElementaryCharge, 3, 0.15);
}

}  // namespace
}  // namespace tonks
