// Merging and splitting.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

class Resampled : public OnDevice {
 protected:
  /// The state at step 0, at which the limits have acted once.
  FinishedRun at_start(const std::vector<int>& cells, const Overrides& overrides) {
    return {device(),
            thermal_problem(cells, Overrides{"time.steps=0", "species.electrons.weighting=density",
                                             "species.electrons.density=n0 * (1 + 0.9 * sin(2 * pi * x / L))",
                                             "species.electrons.drift=['v_t * x / L', 0, 'v_t']"} +
                                       overrides)};
  }

  /// The stored weight in each cell.
  static std::vector<u64> cell_weights(const FinishedRun& run) {
    const HostParticles host(run.simulation.populations()[0]);
    std::vector<u64> sums(run.problem.grid.cell_count());
    for (i64 i = 0; i < host.view.count; ++i)
      sums[Extent{run.problem.grid.cells}.index(host.view.cell(run.problem.grid.cells, i))] +=
          host.view.alive(i) ? host.view.weight(i) : 0;
    return sums;
  }
};
TONKS_ON_BOTH_DEVICES(Resampled);

TEST_P(Resampled, MergingKeepsTheChargeOfEachCellAndTheMomentumAndTheEnergy) {
  for (const std::vector<int>& cells : {std::vector{50}, {10, 5}, {5, 5, 2}}) {
    for (const std::string precision : {"single", "double"}) {
      const Overrides common{"fields={self_consistent=false}", "species.electrons.per_cell=1000",
                             "numerics.precision=" + precision};
      const FinishedRun plain = at_start(cells, common);
      const FinishedRun merged = at_start(cells, common + Overrides{"species.electrons.max_count=10000"});
      const HistoryRow::OfSpecies& before = plain.rows[0].species[0];
      const HistoryRow::OfSpecies& after = merged.rows[0].species[0];
      EXPECT_THAT(after.count, testing::AllOf(testing::Le(10000), testing::Ge(6000)));
      EXPECT_EQ(after.count + after.merged, before.count);
      EXPECT_EQ(cell_weights(merged), cell_weights(plain));
      // Without the correction of the velocities, these would change by about 1e-2. Only the slowest
      // particles are left out of it.
      EXPECT_NEAR(after.kinetic_energy / before.kinetic_energy, 1, 1e-4);
      for (const int axis : {0, 1, 2})
        EXPECT_NEAR(after.momentum[axis], before.momentum[axis], 1e-4 * before.momentum[2]);
    }
  }
}

TEST_P(Resampled, MergingKeepsTheTailOfAMaxwellian) {
  const FinishedRun run =
      at_start({20}, {"species.electrons.drift=[0, 0, 0]", "species.electrons.per_cell=25000",
                      "species.electrons.max_count=100000"});
  const HostParticles host(run.simulation.populations()[0]);
  double total = 0;
  double tail = 0;
  for (i64 i = 0; i < host.view.count; ++i) {
    // The thermal speed is 0.1 cells per step.
    const auto v = make_vec<3>([&](int axis) { return 10 * host.view.velocity(axis)[i]; });
    total += static_cast<double>(host.view.weight(i));
    tail += dot(v, v) > 10 ? static_cast<double>(host.view.weight(i)) : 0;
  }
  // P(χ² > 10) for three degrees of freedom. The tolerance is three standard deviations.
  EXPECT_NEAR(tail / total / 0.018566, 1, 0.11);
}

TEST_P(Resampled, AFewFastParticlesKeepTheirEnergyAndDoNotHeatTheOthers) {
  // One particle in 200 has 40 times the thermal speed, and together they have most of the energy.
  const FinishedRun run =
      at_start({20}, {"species.electrons.drift=[0, 'sin(2000 * pi * x / L) > 0.99988 ? 40 * v_t : 0', 0]",
                      "fields={self_consistent=false}", "species.electrons.per_cell=2000",
                      "species.electrons.max_count=10000"});
  const HostParticles host(run.simulation.populations()[0]);
  std::array<double, 2> weights{};
  double bulk = 0;
  for (i64 i = 0; i < host.view.count; ++i) {
    const auto v = make_vec<3>([&](int axis) { return 10 * host.view.velocity(axis)[i]; });
    const auto weight = static_cast<double>(host.view.weight(i));
    const bool is_fast = v[1] > 10;
    weights.at(is_fast ? 1 : 0) += weight;
    bulk += is_fast ? 0 : weight * dot(v, v);
    if (is_fast) {
      ASSERT_NEAR(v[1], 40, 4.5);
    }
  }
  EXPECT_NEAR(weights[1] / weights[0], 0.005, 0.0015);
  EXPECT_NEAR(bulk / weights[0], 3, 0.06);
}

TEST_P(Resampled, SparseParticlesAreMergedAcrossCells) {
  const FinishedRun run =
      at_start({20, 20, 20}, {"species.electrons.per_cell=1", "species.electrons.max_count=500"});
  EXPECT_THAT(run.rows[0].species[0].count, testing::AllOf(testing::Le(500), testing::Ge(250)));
}

TEST_P(Resampled, SplittingChangesNeitherTheFieldNorTheEnergyAndSeparatesThePieces) {
  for (const std::vector<int>& cells : {std::vector{50}, {10, 5}, {5, 5, 2}}) {
    FinishedRun plain = at_start(cells, {"numerics.precision=double"});
    FinishedRun split = at_start(cells, {"numerics.precision=double", "species.electrons.min_count=5000"});
    EXPECT_THAT(split.rows[0].species[0].count, testing::AllOf(testing::Ge(5000), testing::Le(7000)));
    EXPECT_EQ(cell_weights(split), cell_weights(plain));
    EXPECT_NEAR(split.rows[0].kinetic_energy() / plain.rows[0].kinetic_energy(), 1, 1e-12);
    EXPECT_THAT(
        split.simulation.field("electrons_density").values,
        testing::Pointwise(testing::DoubleNear(1e10), plain.simulation.field("electrons_density").values));
    const HostParticles host(split.simulation.populations()[0]);
    std::set<u64> places;
    for (i64 i = 0; i < host.view.count; ++i) {
      u64 sum = 0;
      for (int axis = 0; axis < std::ssize(cells); ++axis) sum += host.view.position(axis, i);
      places.insert(sum);
    }
    EXPECT_EQ(std::ssize(places), host.view.count);
  }
}

TEST_P(Resampled, TheCountStaysWithinItsLimitsWhileThePlasmaGrowsAndDecays) {
  const FinishedRun run(
      device(),
      thermal_problem({16}, {"fields={self_consistent=false}",
                             "boundary={x_low.field='conductor', x_high.field='conductor'}",
                             "species.electrons.min_count=2000", "species.electrons.max_count=4000",
                             "time={step='0.05 / omega_p', steps=3000}",
                             "source.s={species='electrons', temperature='2 eV', rate='t * omega_p < 60 ? 8 "
                             "* n0 * omega_p : 0'}"}),
      500);
  double most = 0;
  for (const HistoryRow& row : run.rows) {
    // A source that starts at once exceeds the limit before the rate of growth is known.
    if (row.step >= 50) {
      EXPECT_THAT(row.species[0].count, testing::AllOf(testing::Ge(2000), testing::Le(4000))) << row.step;
    }
    most = std::max(most, row.species[0].number);
  }
  EXPECT_GT(most, 50 * run.rows[0].species[0].number);
  EXPECT_LT(run.rows.back().species[0].number, 0.3 * most);
}

TEST_P(Resampled, RadialWeightsStayNearTheirProfile) {
  const FinishedRun run(device(),
                        thermal_problem({32}, {"grid.geometry=cylindrical",
                                               "boundary.r_high={field='conductor', particles='reflect'}",
                                               "species.electrons.per_cell=400", "time.steps=1000"}),
                        500);
  const HostParticles host(run.simulation.populations()[0]);
  std::array<double, 4> counts{};
  for (i64 i = 0; i < host.view.count; ++i)
    counts.at(static_cast<int>(4 * host.view.fraction(0, i))) += host.view.alive(i) ? 1.0 / 3200 : 0;
  // Equal weights would end with ¼ in the first quarter, and with 7/4 in the last.
  EXPECT_THAT(counts, testing::Each(testing::DoubleNear(1, 0.4)));
  EXPECT_EQ(run.rows.back().species[0].number, run.rows[0].species[0].number);
  EXPECT_GT(run.rows.back().species[0].merged, 5000);
}

TEST_P(Resampled, MinCountLeavesRadialWeightsAloneOnceThereAreEnoughParticles) {
  const FinishedRun run(
      device(), thermal_problem(
                    {16}, {"grid.geometry=cylindrical", "fields={self_consistent=false}", "time.steps=1000",
                           "boundary.r_high={field='conductor', particles='reflect'}",
                           "species.electrons={particle='electron', weight='n0 * pi * L^2', min_count=1000}",
                           "source.s={species='electrons', temperature='2 eV', rate='3 * n0 * omega_p'}"}));
  // The source has made 300 particles.
  EXPECT_THAT(run.rows.back().species[0].count, testing::AllOf(testing::Ge(1000), testing::Le(4000)));
}

TEST_P(Resampled, TheRoomForGrowthLeavesTheCentreOfASphereResolved) {
  FinishedRun run(
      device(), thermal_problem({128}, {"grid.geometry=spherical", "boundary.r_high.field=conductor",
                                        "fields={}", "time.steps=0", "source.s={species='electrons', rate=1}",
                                        "species.electrons={particle='electron', density=1e9, per_cell=200, "
                                        "loading='quiet', max_count=1e5}"}));
  EXPECT_NEAR(run.simulation.field("electrons_density").values[0] / 1e9, 1, 0.005);
}

TEST_P(Resampled, ParticlesThatBecomeTooLightToSplitDrawAWarning) {
  const auto warns = [&](const char* steps) {
    const std::filesystem::path folder =
        run_deck(thermal_deck({2}), {"fields={self_consistent=false}", "species.electrons.min_count=500",
                                     steps, "boundary={x_low.field='conductor', x_high.field='conductor'}",
                                     "gas.g={mass='40 amu', temperature='300 K', density=1e22}",
                                     "collisions.e={species='electrons', gas='g', max_energy='1 keV', "
                                     "process.p={kind='elastic', formula='2e-19'}}"});
    return read_file(folder / "run.json", 1 << 20).find("too light to be split") != std::string::npos;
  };
  EXPECT_FALSE(warns("time.steps=100"));
  EXPECT_TRUE(warns("time.steps=6000"));
}

TEST_P(Resampled, WeightsThatOutgrowTheirRangeEndTheRunWithTheFix) {
  const Problem problem = thermal_problem(
      {2}, {"fields={self_consistent=false, external_E=[-1e6, 0, 0]}", "time={step='2 ps', steps=20000}",
            "species.electrons.max_count=200", "gas.argon={mass='40 amu', temperature='300 K', density=3e23}",
            "numerics.collision_rule=per_particle",
            "collisions.e={species='electrons', gas='argon', cross_sections='builtin:argon'}"});
  EXPECT_THAT([&] { const FinishedRun run(device(), problem, 500); },
              testing::ThrowsMessage<std::exception>(
                  testing::HasSubstr("heavier macro-particles: change species.electrons.per_cell")));
}

}  // namespace
}  // namespace tonks
