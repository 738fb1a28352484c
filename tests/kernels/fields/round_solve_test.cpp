// The field on round grids, against closed forms.
#include <fmt/format.h>

#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

class RoundSolve : public OnDevice {
 protected:
  /// A box without particles, with the radius 1 m.
  FinishedRun vacuum(const std::string& grid, const Overrides& overrides) {
    return {device(),
            thermal_problem({8}, Overrides{"grid={" + grid + "}", "species={}", "fields={}", "time.steps=0"} +
                                     overrides)};
  }
};
TONKS_ON_BOTH_DEVICES(RoundSolve);

TEST_P(RoundSolve, AUniformChargeHasTheExactFieldWithEveryShapeAndFilter) {
  for (const auto& [geometry, dimensions] : {std::pair{"cylindrical", 2}, {"spherical", 3}}) {
    for (const Overrides& method : all_methods()) {
      const Overrides overrides = method + Overrides{fmt::format("grid.geometry={}", geometry),
                                                     "boundary.r_high.field=conductor",
                                                     "fields={}",
                                                     "numerics.smoothing=2",
                                                     "species.electrons.loading=quiet",
                                                     "species.electrons.per_cell=500",
                                                     "time.steps=0"};
      FinishedRun run(device(), thermal_problem({12}, overrides));
      const std::vector<double> field = run.simulation.field("E").values;
      const double slope = -1e16 * kElementaryCharge / (dimensions * kEpsilon0) * run.problem.grid.spacing(0);
      // The last face of a higher-order shape is exact only to 1e-3, because of the mirror image in the wall.
      for (std::size_t node = 0; node <= 12; ++node)
        EXPECT_NEAR(field[3 * node] / slope, node, node < 11 ? 0.0002 : 0.01)
            << testing::PrintToString(overrides);
    }
  }
}

TEST_P(RoundSolve, CapacitorsHaveTheirCapacitance) {
  const Overrides walls{"boundary={r_low={field='conductor', potential=1}, r_high.field='conductor'}"};
  const auto charge = [&](const std::string& grid, const Overrides& more) {
    return vacuum(grid, walls + more).rows[0].electrodes[0].charge / kEpsilon0;
  };
  // 700 cells are too many for one warp of a GPU.
  for (const int cells : {60, 700}) {
    const std::string line = fmt::format("cells=[{}], lower=[0.25], size=[0.75]", cells);
    const double error = 1.0 / (cells * cells);
    EXPECT_NEAR(charge("geometry='cylindrical', " + line, {}) * std::log(4) / (2 * kPi), 1, error);
    EXPECT_NEAR(charge("geometry='spherical', " + line, {}) * 3 / (4 * kPi), 1, error);
    EXPECT_NEAR(
        charge("geometry='spherical', " + line, {"object.shell={inside='r < 0.503', permittivity=4}"}) *
            ((4 - 1 / 0.503) / 4 + 1 / 0.503 - 1) / (4 * kPi),
        1, 3 * error);
    EXPECT_NEAR(
        charge(fmt::format("geometry='cylindrical', cells=[{}, 6], lower=[0.25, 0], size=[0.75, 0.2]", cells),
               {}) *
            std::log(4) / (0.4 * kPi),
        1, 1e-3);
  }
  EXPECT_NEAR(vacuum("geometry='cylindrical', cells=[9, 7], size=[1, 0.1]",
                     {"boundary={r_high.field='symmetry', z_low={field='conductor', potential=1}, "
                      "z_high.field='conductor'}"})
                      .rows[0]
                      .electrodes[0]
                      .charge /
                  kEpsilon0,
              kPi / 0.1, 1e-3);
}

TEST_P(RoundSolve, ASphereInRzHasItsCapacitanceWhereverItsSurfaceLies) {
  // No wall is a conductor, so the operator of the empty box is singular.
  for (const double radius : {0.25, 0.253, 0.259, 0.2655}) {
    const FinishedRun run = vacuum(
        "geometry='cylindrical', cells=[64, 128], lower=[0, -1], size=[1, 2]",
        {"boundary.r_high.field=symmetry",
         fmt::format("object={{a={{inside='r^2 + z^2 < {}^2', potential=1}}, b.inside='r^2 + z^2 > 0.81'}}",
                     radius)});
    const double capacitance = 4 * kPi * kEpsilon0 / (1 / radius - 1 / 0.9);
    EXPECT_NEAR(run.rows[0].electrodes[0].charge / capacitance, 1, 0.002) << radius;
    EXPECT_NEAR(2 * run.rows[0].field_energy / capacitance, 1, 0.002) << radius;
  }
}

TEST_P(RoundSolve, TheWallsHoldTheOppositeOfTheChargeInTheBox) {
  for (const Overrides& method : all_methods()) {
    const FinishedRun run(
        device(),
        thermal_problem(
            {9, 7},
            method +
                Overrides{
                    "grid.geometry=cylindrical", "fields={}", "numerics.smoothing=1",
                    "boundary={r_high.field='conductor', z_low.field='conductor', z_high.field='symmetry'}",
                    "species.electrons.density=n0 * exp(-9 * r / L)", "time.steps=0"}));
    const HistoryRow& row = run.rows[0];
    EXPECT_NEAR(
        (row.electrodes[0].charge + row.electrodes[1].charge) / (kElementaryCharge * row.species[0].number),
        1, 1e-5)
        << testing::PrintToString(method);
  }
}

TEST_P(RoundSolve, TheEnergyConservingSchemeHasAnErrorOfSecondOrderInTime) {
  // A column expands. It does not reach the wall, where a reflection has an error of first order.
  const auto drift = [&](int refinement) {
    const FinishedRun run(
        device(),
        thermal_problem(
            {12, 8},
            {"grid.geometry=cylindrical", "boundary.r_high.field=conductor", "fields={}",
             "numerics={scheme='energy_conserving', shape=2, precision='double'}",
             "species.electrons.weighting=density", "species.electrons.density=r < L / 4 ? n0 : 0",
             fmt::format("time={{step='{} / omega_p', steps={}}}", 0.2 / refinement, 3 * refinement)}));
    const auto energy = [](const HistoryRow& row) { return row.field_energy + row.kinetic_energy(); };
    return std::abs(energy(run.rows.back()) / energy(run.rows[0]) - 1);
  };
  EXPECT_LT(drift(16), drift(1) / 150);
}

}  // namespace
}  // namespace tonks
