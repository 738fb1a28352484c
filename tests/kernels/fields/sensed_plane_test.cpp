// A wall that holds the mean potential of a plane.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

class RemoteSensing : public OnDevice {};
TONKS_ON_BOTH_DEVICES(RemoteSensing);

// Between φ(0) = 0 and the plane x = a at U, a uniform charge gives φ = U·x/a + ρ·x·(a − x)/(2·ε₀). Between
// two nodes, the plane sees the chord of the parabola.
TEST_P(RemoteSensing, GivesTheWallTheoreticalPotentialForAPlaneAnywhereInItsCell) {
  for (const double place : {11.0, 11.05, 11.5, 11.95, 15.7}) {
    const FinishedRun run(
        device(),
        thermal_problem(
            {16},
            {"numerics.precision=double", "fields={}", "time.steps=0",
             "species.electrons={particle='electron', density='n0', per_cell=64, loading='quiet'}",
             "boundary.x_low.field=conductor",
             fmt::format("boundary.x_high={{field='conductor', potential=7, potential_at='{} * L / 16'}}",
                         place)}));
    const double cell = run.problem.grid.spacing(0);
    const double curvature =
        -kElementaryCharge * run.problem.species[0].estimates.peak_density * cell * cell / (2 * kEpsilon0);
    const double fraction = place - std::floor(place);
    const double slope = (7 + curvature * (place * place + fraction * (1 - fraction))) / place;
    EXPECT_NEAR(run.rows[0].electrodes[1].potential, 16 * slope - curvature * 256, 1e-6) << place;
  }
}

TEST_P(RemoteSensing, HoldsThePlaneInAPlasmaBesideOtherCircuits) {
  const Overrides floating{"object.o={inside='(x / L - 0.3)^2 + (y / L - 0.3)^2 < 0.02', floating=true}"};
  const Overrides mirrors{"boundary.x_low.field=symmetry", "boundary.x_high.field=symmetry"};
  for (const Overrides& more : {Overrides{}, mirrors, floating + mirrors}) {
    const Problem problem = thermal_problem(
        {12, 16, 5},
        Overrides{"numerics.precision=double", "boundary.y_high={field='conductor', potential='4 * x / L'}",
                  "boundary.y_low={field='conductor', potential='5 * cos(omega_p * t)', "
                  "potential_at='10.25 * 1.125 * debye'}"} +
            more);
    Simulation simulation(device(), problem);
    simulation.advance(10);
    const NodeField potential = simulation.field("potential");
    double mean = 0;
    for (int k = 0; k < 13 * 5; ++k) {
      const auto at = [&](int y) { return potential.values[potential.nodes.index({k % 13, y, k / 13})]; };
      mean += (k % 13 % 12 == 0 ? 0.5 : 1) * (0.75 * at(10) + 0.25 * at(11)) / (12 * 5);
    }
    EXPECT_NEAR(mean, 5 * std::cos(1.0), 1e-8) << testing::PrintToString(more);
  }
}

TEST_P(RemoteSensing, APlaneThatTheWallCannotReachIsRefused) {
  const Overrides walls{"boundary.x_low.field=conductor",
                        "boundary.x_high={field='conductor', potential_at='L / 4'}",
                        "object.screen.inside=x > 0.45 * L && x < 0.7 * L"};
  EXPECT_THAT([&] { run_deck(thermal_deck({16}), walls); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("shields the plane")));
}

}  // namespace
}  // namespace tonks
