// Test particles at the walls and objects of round grids.
#include <fmt/format.h>

#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

class RoundSurfaces : public OnDevice {
 protected:
  /// The box has the radius 1 m, and the thermal speed of the electrons is 1 m/s.
  static Problem problem_of(const std::string& grid, const Overrides& overrides) {
    return thermal_problem({8}, Overrides{"grid={" + grid + "}", "fields={self_consistent=false}",
                                          "species.electrons={particle='electron', density=1e6, "
                                          "temperature='m_e J', per_cell=400, loading='quiet'}",
                                          "time={step=0.02, steps=100}", "boundary.r_high.field=symmetry"} +
                                    overrides);
  }

  /// Σ |r·vθ| and Σ v², in arbitrary units.
  static std::array<double, 2> invariants(const Population& population) {
    const HostParticles host(population);
    std::array<double, 2> sums{};
    for (i64 i = 0; i < host.view.count; ++i) {
      const auto v = make_vec<3>([&](int axis) { return host.view.velocity(axis)[i]; });
      sums[0] += std::abs(population.run.problem.grid.coordinate(0, host.view.fraction(0, i)) * v[2]);
      sums[1] += dot(v, v);
    }
    return sums;
  }
};
TONKS_ON_BOTH_DEVICES(RoundSurfaces);

TEST_P(RoundSurfaces, ReflectionKeepsTheAngularMomentumAndTheEnergy) {
  for (const std::string grid : {"geometry='cylindrical', cells=[10], size=[1]",
                                 "geometry='spherical', cells=[10], size=[0.7], lower=[0.3]",
                                 "geometry='cylindrical', cells=[10, 4], size=[0.9, 0.3], lower=[0.1, 0]"}) {
    Overrides overrides{"species.electrons.weighting=equal", "numerics.precision=double", "time.step=0.3"};
    if (grid.find("lower") != std::string::npos) overrides.emplace_back("boundary.r_low.field=symmetry");
    const Problem problem = problem_of(grid, overrides);
    Simulation simulation(device(), problem);
    const std::array<double, 2> before = invariants(simulation.populations()[0]);
    simulation.advance(100);
    const std::array<double, 2> after = invariants(simulation.populations()[0]);
    EXPECT_NEAR(after[0] / before[0], 1, 1e-10) << grid;
    EXPECT_NEAR(after[1] / before[1], 1, 1e-10) << grid;
  }
}

TEST_P(RoundSurfaces, AThinProbeTakesTheThermalFluxAlsoInOneLongStep) {
  // Most of the absorbed particles would be behind the probe at the end of the step. The outer wall is so far
  // that no particle passes the probe twice.
  const double flux = 1e6 / std::sqrt(2 * kPi) * 0.15;
  const auto absorbed = [&](const std::string& grid, const Overrides& overrides, int surface) {
    const FinishedRun run(device(), problem_of(grid, Overrides{"time={step=0.15, steps=1}",
                                                               "species.electrons.weighting=radial",
                                                               "species.electrons.per_cell=10000"} +
                                                         overrides));
    return run.rows.back().species[0].at_surfaces[surface].particles / flux;
  };
  const Overrides wall{"boundary.r_low.field=conductor"};
  EXPECT_NEAR(
      absorbed("geometry='cylindrical', cells=[32], lower=[0.05], size=[0.95]", wall, 0) / (2 * kPi * 0.05),
      1, 0.02);
  EXPECT_NEAR(
      absorbed("geometry='spherical', cells=[32], lower=[0.05], size=[0.95]", wall, 0) / (4 * kPi * 0.0025),
      1, 0.02);
  EXPECT_NEAR(absorbed("geometry='cylindrical', cells=[32], size=[1]", {"object.rod.inside=r < 0.05"}, 2) /
                  (2 * kPi * 0.05),
              1, 0.02);
  EXPECT_NEAR(absorbed("geometry='cylindrical', cells=[32, 64], size=[1, 2]",
                       {"object.ball.inside=r^2 + (z - 1)^2 < 0.04", "species.electrons.per_cell=200"}, 2) /
                  (4 * kPi * 0.04),
              1, 0.03);
}

TEST_P(RoundSurfaces, AGasStaysUniformAroundAReflectingRing) {
  FinishedRun run(device(),
                  problem_of("geometry='cylindrical', cells=[16, 16], size=[1, 1]",
                             {"object.ring={inside='(r - 0.5)^2 + (z - 0.5)^2 < 0.04', particles='reflect'}",
                              "species.electrons.weighting=equal", "time.step=0.05"}));
  const std::vector<double> density = run.simulation.field("electrons_density").values;
  for (const int node : {2, 3, 13, 14}) {
    double mean = 0;
    for (int row = 0; row < 16; ++row) mean += density[17 * row + node] / 16e6;
    EXPECT_NEAR(mean, 1, 0.06) << node;  // three standard deviations at node 2
  }
  EXPECT_NEAR(run.rows.back().kinetic_energy() / run.rows[0].kinetic_energy(), 1, 1e-5);
}

TEST_P(RoundSurfaces, SourcesGiveTheirRateTimesTheirAreaOrVolume) {
  struct Expected {
    const char* source;
    double measure;
    double mean_radius;
  };
  for (const char* weighting : {"equal", "radial"}) {
    for (const Expected& one : {Expected{"rate=1e6", kPi * (2 - 0.3 * 0.3 * 0.4), 0.6739},
                                {"wall='r_high', flux=1e6", 4 * kPi, 1},
                                {"wall='z_low', flux='1e6 * r'", 2 * kPi / 3, 0.75},
                                {"wall='ball', flux=1e6", 4 * kPi * 0.09, 0.3 * kPi / 4}}) {
      const FinishedRun run(
          device(),
          problem_of(
              "geometry='cylindrical', cells=[32, 64], size=[1, 2]",
              {"boundary={r_high.field='symmetry', z_low.field='conductor', z_high.field='conductor'}",
               "object.ball.inside=r^2 + (z - 1)^2 < 0.09",
               fmt::format("species.electrons={{particle='electron', weight={}, weighting='{}'}}",
                           one.measure * 20, weighting),
               fmt::format("source.s={{species='electrons', temperature='1e-12 * m_e J', {}}}", one.source),
               "time={step=1, steps=1}"}));
      SCOPED_TRACE(std::string(weighting) + one.source);
      EXPECT_NEAR(run.rows.back().species[0].number / (1e6 * one.measure), 1, 0.01);
      const HostParticles host(run.simulation.populations()[0]);
      double total = 0;
      double moment = 0;
      for (i64 i = 0; i < host.view.count; ++i) {
        const double weight = host.view.has_weights() ? static_cast<double>(host.view.weight(i)) : 1;
        total += weight;
        moment += weight * host.view.fraction(0, i);
      }
      EXPECT_NEAR(moment / total / one.mean_radius, 1, 0.01);
    }
  }
}

TEST_P(RoundSurfaces, AnEmitterOnTheAxisHasItsAreaHoweverThinItIs) {
  for (const char* weighting : {"equal", "radial"}) {
    for (const double radius : {0.004, 0.03, 0.2}) {
      for (const auto& [grid, area] :
           {std::pair{"'cylindrical', cells=[16, 4], size=[1, 1]", 2 * kPi * radius},
            {"'spherical', cells=[16], size=[1]", 4 * kPi * radius * radius}}) {
        const FinishedRun run(
            device(),
            problem_of(
                std::string("geometry=") + grid,
                {fmt::format("object.wire.inside=r < {}", radius), "time={step=1, steps=1}",
                 fmt::format("species.electrons={{particle='electron', weight={}, weighting='{}'}}",
                             weighting[0] == 'e' ? area * 1e3 : 1e3, weighting),
                 "source.s={species='electrons', temperature='1e-12 * m_e J', wall='wire', flux=1e6}"}));
        EXPECT_NEAR(run.rows.back().species[0].number / (1e6 * area), 1, 0.01) << weighting << radius << grid;
      }
    }
  }
}

TEST_P(RoundSurfaces, TheComponentsAreRThetaAndZ) {
  // E along r and B along z give a drift along −θ. E along z accelerates the electrons along −z.
  const FinishedRun run(
      device(),
      problem_of(
          "geometry='cylindrical', cells=[8, 4], size=[1, 1]",
          {"fields={self_consistent=false, external_E=['1e-3 * m_e / q_e', 0, '1e-4 * m_e / q_e'], "
           "external_B=[0, 0, 'm_e / q_e']}",
           "species.electrons={particle='electron', density='r > 0.5 && r < 0.8 ? 1e6 : 0', per_cell=10}",
           "time={step='pi / 100', steps=100}", "output.fields.moments=['velocity']"}));
  const HistoryRow& row = run.rows.back();
  std::map<std::string, double> velocity;
  for (const HistoryColumn& column : history_columns(run.problem))
    velocity[column.name] = column.value(row) / (kElectronMass * row.species[0].number);
  // After half a gyration, the speed is twice the drift.
  EXPECT_NEAR(velocity["electrons_momentum_theta"], -2e-3, 4e-5);
  EXPECT_NEAR(velocity["electrons_momentum_z"], -1e-4 * kPi, 1e-7);
  EXPECT_NEAR(velocity["electrons_momentum_r"], 0, 4e-5);
}

}  // namespace
}  // namespace tonks
