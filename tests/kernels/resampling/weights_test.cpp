// Particles with their own weights, in every output.
#include <gmock/gmock.h>

#include <numeric>

#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

class OwnWeights : public OnDevice {};
TONKS_ON_BOTH_DEVICES(OwnWeights);

TEST_P(OwnWeights, EveryOutputUsesTheWeightsOfAFile) {
  // The heavy particle has three times the weight. It reaches the wall after 6 steps.
  write_file(scratch() / "two.csv", "r,z,vr,vtheta,vz,weight\n0.5,0.5,0,0,1,3e6\n0.5,0.5,0,0,-0.5,1e6\n");
  const std::filesystem::path folder = run_deck(R"(
grid = {geometry = 'cylindrical', cells = [4, 4], size = [1, 1]}
time = {step = 0.09, steps = 8}
fields.self_consistent = false
boundary = {r_high.field = 'conductor', z_low.field = 'conductor', z_high.field = 'conductor'}
species.e = {charge = 'q_e', mass = 2, file = 'two.csv'}
species.s = {charge = '-q_e', mass = 1, weight = 4e5}
emission.x = {species = 'e', emits = 's', yield = 1, temperature = '1e-9 J'}
[output]
particles.every = 8
fields = {every = 8, moments = ['velocity', 'temperature']}
histograms.v = {species = 'e', axes = 'vz', bins = 2, range = [-2, 2]}
histograms.hit = {species = 'e', surface = 'z_high', axes = 'r', bins = 1}
)");
  const Table history(folder / "history.csv");
  const auto expect = [](double found, double wanted) { EXPECT_NEAR(found / wanted, 1, 1e-6); };
  expect(history["e_number"][0], 4e6);
  expect(history["e_momentum_z"][0], 2 * 2.5e6);
  expect(history["e_kinetic_energy"][0], 3.25e6);
  expect(history["e_absorbed_z_high"].back(), 3e6);
  expect(history["e_absorbed_energy_z_high"].back(), 3e6);
  expect(history["e_number"].back(), 1e6);
  expect(history["s_emitted_z_high"].back(), 3e6);
  expect(history["s_created"].back(), 3e6);
  const auto first = [&](const char* series) { return VtkFile(read_series(folder / series).front().file); };
  const VtkFile fields = first("fields.pvd");
  EXPECT_EQ(fields.extent.points, (Index3{5, 1, 5}));
  expect(fields.at("e_density", {2, 0, 2}), 4e6 / (2 * kPi * 0.5 * 0.25 * 0.25));
  expect(fields.at("e_velocity", {2, 0, 2}, 2), 0.625);
  expect(fields.at("e_temperature", {2, 0, 2}), 2 * (3.25 / 4 - 0.625 * 0.625) / (3 * kElementaryCharge));
  EXPECT_THAT(first("histograms/v.pvd").cell_data["particles"],
              testing::Pointwise(testing::DoubleNear(1), {1e6, 3e6}));
  expect(sum_of(VtkFile(read_series(folder / "histograms/hit.pvd").back().file).cell_data["particles"]), 3e6);
  VtkFile particles = first("particles/e.pvd");
  EXPECT_THAT(particles.points, testing::Each(std::array{0.5, 0.0, 0.5}));
  expect(sum_of(particles.point_data["weight"]), 4e6);
}

TEST_P(OwnWeights, IonizationsCountTheirWeightsAndKeepTheCharge) {
  const std::filesystem::path folder = run_deck(
      thermal_deck({8, 6}),
      {"grid.geometry=cylindrical", "boundary.r_high={field='conductor', particles='reflect'}",
       "species.electrons.temperature=100 eV",
       "species.ions={charge='q_e', mass='40 amu', density='n0', per_cell=10}", "fields={}", "time.steps=60",
       "gas.argon={mass='40 amu', temperature='300 K', pressure='20 Pa'}",
       "output.fields={every=60, average=60, moments=['ionization_rate']}",
       "collisions.e={species='electrons', gas='argon', cross_sections='builtin:argon', ions='ions'}"});
  const Table history(folder / "history.csv");
  const double events = history["e_ionization"].back();
  EXPECT_GT(events, 0.2 * history["ions_number"][0]);
  for (const std::string species : {"electrons", "ions"})
    EXPECT_NEAR((history[species + "_number"].back() - history[species + "_number"][0]) / events, 1, 1e-12);
  const VtkFile fields(read_series(folder / "fields.pvd").back().file);
  double integral = 0;
  for (int z = 0; z < 6; ++z) {
    // The volumes of the linear shape, in units of 2π·dr²·dz.
    for (int r = 0; r <= 8; ++r)
      integral += fields.at("e_ionization_rate", {r, 0, z}) * (r == 0 ? 1.0 / 6 : r == 8 ? 4 - 1.0 / 6 : r);
  }
  EXPECT_NEAR(integral * 2 * kPi * std::pow(fields.spacing[0], 2) * fields.spacing[2] *
                  history["time"].back() / events,
              1, 1e-5);
}

TEST_P(OwnWeights, WeightsByDensityResolveTheTailOfAGaussian) {
  FinishedRun run(
      device(),
      thermal_problem({40},
                      {"species.electrons.weighting=density", "species.electrons.per_cell=64", "time.steps=0",
                       "species.electrons.density=x < 0.8 * L ? n0 * exp(-(4 * x / L)^2) : 0"}));
  const HostParticles host(run.simulation.populations()[0]);
  EXPECT_NEAR(host.view.count, 32 * 64, 2);
  const std::vector<double> density = run.simulation.field("electrons_density").values;
  // At node 30, the density is 1e-4 of its peak.
  for (const int node : {5, 15, 30})
    EXPECT_NEAR(density[node] / (1e16 * std::exp(-0.01 * node * node)), 1, 0.2);
}

TEST_P(OwnWeights, ATailBelowTheResolutionOfTheWeightsIsEmpty) {
  FinishedRun run(device(), thermal_problem({40}, {"species.electrons.weighting=density", "time.steps=0",
                                                   "species.electrons.per_cell=64",
                                                   "species.electrons.density=n0 * exp(-(8 * x / L)^2)"}));
  const std::vector<double> density = run.simulation.field("electrons_density").values;
  EXPECT_NEAR(density[18] / (1e16 * std::exp(-0.04 * 18 * 18)), 1.17, 0.25);
  EXPECT_EQ(density[25], 0);
}

TEST(EqualWeights, TakeNoColumn) {
  const auto columns = [](const Overrides& overrides) {
    const Problem problem = thermal_problem(
        {8}, Overrides{"grid.geometry=cylindrical", "boundary.r_high.field=conductor"} + overrides);
    return layout_of(problem, problem.species[0]).columns();
  };
  EXPECT_EQ(columns({"species.electrons.weighting=equal"}), 4);
  EXPECT_EQ(columns({"species.electrons.weighting=density"}), 6);
}

}  // namespace
}  // namespace tonks
