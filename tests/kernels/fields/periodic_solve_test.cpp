#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

double largest(const std::vector<double>& values) {
  double most = 0;
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

class Solve : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Solve);

TEST_P(Solve, RandomChargeObeysTheDiscretePoissonEquationOnAnyGrid) {
  for (const std::vector<int>& cells : awkward_grids()) {
    SCOPED_TRACE(testing::PrintToString(cells));
    const VtkFile fields(run_deck(thermal_deck(cells), {"time.steps=0"}) / "fields/fields_000000.vti");
    // A float's rounding of the potential, which the differences magnify.
    const double noise = 2e-6 * largest(fields.point_data.at("potential"));
    const double dx = fields.spacing[0];
    for (int i = 0; i < fields.extent.count(); ++i) {
      const Index3 node = fields.extent.point(i);
      double laplacian = 0;
      for (int axis = 0; axis < std::ssize(cells); ++axis) {
        const auto beside = [&](int shift) {
          Index3 other = node;
          other[axis] = (node[axis] + shift + cells[axis]) % cells[axis];
          return fields.at("potential", other);
        };
        laplacian += (beside(-1) - 2 * beside(0) + beside(1)) / std::pow(fields.spacing[axis], 2);
        ASSERT_NEAR(fields.at("E", node, axis), (beside(-1) - beside(1)) / (2 * fields.spacing[axis]),
                    noise / dx);
      }
      ASSERT_NEAR(-laplacian, fields.at("charge_density", node) / kEpsilon0, 6 * noise / (dx * dx));
    }
  }
}

TEST_P(Solve, TheFieldOfALongWaveKeepsItsDigitsOnAVeryLongGrid) {
  const VtkFile fields(
      run_deck(thermal_deck({200000}),
               {"time.steps=0", "species.electrons.per_cell=2", "species.electrons.loading=quiet",
                "species.electrons.density=n0 * (1 + 0.1 * cos(2 * pi * x / L))"}) /
      "fields/fields_000000.vti");
  const double amplitude =
      -0.1 * 1e16 * kElementaryCharge / kEpsilon0 * 200000 * fields.spacing[0] / (2 * kPi);
  for (int i = 0; i < 200000; i += 7)
    ASSERT_NEAR(fields.at("E", {i, 0, 0}) / amplitude, std::sin(2 * kPi * i / 200000), 1e-4);
}

}  // namespace
}  // namespace tonks
