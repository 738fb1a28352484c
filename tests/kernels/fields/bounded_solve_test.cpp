// The field among walls, objects and circuits.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// An empty centimetre along each axis.
std::string empty_deck(const std::vector<int>& cells) {
  return fmt::format("grid = {{cells = [{}], size = [{}]}}\ntime = {{step = 1e-9, steps = 0}}\n",
                     fmt::join(cells, ","), fmt::join(std::vector(cells.size(), 0.01), ","));
}

Overrides gap(int axis, const std::string& high = "potential=100") {
  return {fmt::format("boundary.{}.field=conductor", side_name({}, static_cast<int>(2 * axis))),
          fmt::format("boundary.{}={{field='conductor', {}}}", side_name({}, static_cast<int>(2 * axis + 1)),
                      high)};
}

class BoundedSolve : public OnDevice {
 protected:
  Table history(const std::string& deck, const Overrides& overrides) {
    return Table(run_deck(deck, overrides) / "history.csv");
  }
};
TONKS_ON_BOTH_DEVICES(BoundedSolve);

TEST_P(BoundedSolve, RandomChargeObeysTheDiscreteEquationForEveryMixOfSides) {
  std::mt19937 random(9);
  for (int mix = 0; mix < 5 + 25 + 125; ++mix) {
    std::vector<int> cells(mix < 5 ? 1 : mix < 30 ? 2 : 3);
    Overrides overrides{"time.steps=0",
                        mix % 4 == 0 ? "numerics.precision=single" : "numerics.precision=double"};
    std::array<int, 6> kinds{};  // 0 periodic, 1 conductor, 2 symmetry
    for (int axis = 0, rest = mix - (mix < 5    ? 0
                                     : mix < 30 ? 5
                                                : 30);
         axis < std::ssize(cells); ++axis, rest /= 5) {
      cells[axis] = 2 + static_cast<int>(random() % (cells.size() == 3 ? 9 : 40));
      for (int side = 2 * axis; rest % 5 < 4 && side < 2 * axis + 2; ++side) {
        kinds[side] = 1 + (rest % 5 >> side % 2 & 1);
        overrides.push_back(fmt::format(
            "boundary.{}={}", side_name({}, static_cast<int>(side)),
            kinds[side] == 1 ? "{field='conductor', potential='3 + x / L'}" : "{field='symmetry'}"));
      }
    }
    if (std::count(kinds.begin(), kinds.end(), 1) == 0) continue;
    SCOPED_TRACE(testing::PrintToString(overrides) + testing::PrintToString(cells));
    const VtkFile fields = first_fields(run_deck(thermal_deck(cells), overrides));
    const std::vector<double>& potential = fields.point_data.at("potential");
    const auto [low, high] = std::minmax_element(potential.begin(), potential.end());
    const double noise = (mix % 4 == 0 ? 3e-5 : 1e-12) * std::max(-*low, *high);
    for (int i = 0; i < fields.extent.count(); ++i) {
      const Index3 node = fields.extent.point(i);
      double gauss_residual = fields.at("charge_density", node) / kEpsilon0;
      bool fixed = false;
      for (int axis = 0; axis < std::ssize(cells); ++axis) {
        const int last = cells[axis];
        fixed = fixed || (node[axis] == 0 && kinds[2 * axis] == 1) ||
                (node[axis] == last && kinds[2 * axis + 1] == 1);
        for (const int at : {node[axis] - 1, node[axis] + 1}) {
          Index3 other = node;
          other[axis] = kinds[2 * axis] == 0 ? (at + last) % last : last - std::abs(last - std::abs(at));
          gauss_residual +=
              (fields.at("potential", other) - potential[i]) / std::pow(fields.spacing[axis], 2);
        }
      }
      const double x = fields.extent.points[0] > 1
                           ? static_cast<double>(kinds[0] == 0 ? node[0] % cells[0] : node[0]) / cells[0]
                           : 0;
      ASSERT_NEAR(fixed ? potential[i] - 3 - x : gauss_residual * std::pow(fields.spacing[0], 2), 0, noise)
          << i;
    }
  }
}

TEST_P(BoundedSolve, AnEmptyGapHasItsFieldOnEveryNodeAlongEachAxis) {
  for (int axis = 0; axis < 3; ++axis) {
    const fs::path folder = run_deck(empty_deck({6, 7, 9}), gap(axis));
    const VtkFile fields = first_fields(folder);
    for (int i = 0; i < fields.extent.count(); ++i) {
      for (int component = 0; component < 3; ++component)
        ASSERT_NEAR(fields.at("E", fields.extent.point(i), component), component == axis ? -1e4 : 0, 0.1);
    }
    const Table table(folder / "history.csv");
    EXPECT_NEAR(table["field_energy"][0] / (0.5 * kEpsilon0 * 1e8 * 1e-6), 1, 1e-5);
    EXPECT_NEAR(table[fmt::format("{}_charge", side_name({}, static_cast<int>(2 * axis + 1)))][0] /
                    (kEpsilon0 * 1e4 * 1e-4),
                1, 1e-5);
  }
}

TEST_P(BoundedSolve, AUniformPlasmaIsUniformOnWallsAndCornersWithEveryShape) {
  for (const int shape : {1, 2, 3}) {
    const VtkFile fields = first_fields(
        run_deck(empty_deck({9, 6}), gap(0, "particles='reflect'") + gap(1, "particles='reflect'") +
                                         Overrides{fmt::format("numerics.shape={}", shape),
                                                   "species.ions={particle='proton', density=1e16, "
                                                   "per_cell=610, loading='quiet', drift=[0, 0, 1]}",
                                                   "output.fields.moments=current_density"}));
    // A corner sees a quarter of a cell's lattice.
    EXPECT_THAT(fields.point_data.at("charge_density"),
                testing::Each(testing::DoubleNear(1.602177e-3, 8e-6)));
    EXPECT_THAT(fields.point_data.at("ions_density"), testing::Each(testing::DoubleNear(1e16, 5e13)));
    EXPECT_NEAR(fields.at("current_density", {9, 0, 0}, 2), 1.602177e-3, 8e-6);
  }
}

TEST_P(BoundedSolve, TheFieldOnAWallHoldsTheChargeOfItsHalfCellAndSmoothingLosesNone) {
  for (const int smoothing : {0, 3}) {
    const fs::path folder =
        run_deck(empty_deck({8}),
                 gap(0, "potential=0") +
                     Overrides{"species.ions={particle='proton', density=1e13, per_cell=4, loading='quiet'}",
                               fmt::format("numerics.smoothing={}", smoothing)});
    const double charge = 1e13 * kElementaryCharge * 0.01;
    EXPECT_NEAR(first_fields(folder).at("E", {8, 0, 0}) / (charge / 2 / kEpsilon0), 1, 1e-6);
    EXPECT_NEAR(Table(folder / "history.csv")["x_low_charge"][0] / charge, -0.5, 1e-6);
  }
}

TEST_P(BoundedSolve, OpenSpaceGivesCoulombsFieldInEveryDimension) {
  for (const std::vector<int>& cells : {std::vector{41}, {41, 60}, {31, 41, 24}}) {
    const int dimensions = static_cast<int>(cells.size());
    // One particle, which a quiet start puts in the middle.
    Overrides overrides{
        "species.ions={particle='proton', density=1e10, loading='quiet', weight=" +
            std::to_string(1e10 * std::pow(0.01, dimensions)) + "}",
        fmt::format("output.history.probes.p=[{}]", fmt::join(std::vector(cells.size(), 0.0005), ","))};
    for (int side = 0; side < 2 * dimensions; ++side)
      overrides.push_back(fmt::format("boundary.{}.field=open", side_name({}, static_cast<int>(side))));
    const double distance = 0.0045 * std::sqrt(dimensions);
    const double sphere = dimensions == 1   ? 2
                          : dimensions == 2 ? 2 * kPi * distance
                                            : 4 * kPi * distance * distance;
    const double field = 1e10 * std::pow(0.01, dimensions) * kElementaryCharge / kEpsilon0 / sphere;
    const Table table = history(empty_deck(cells), overrides);
    EXPECT_NEAR(table["p_E_x"][0] / field * std::sqrt(dimensions), -1, 0.005);
    if (dimensions == 3) {
      EXPECT_NEAR(table["p_potential"][0] / (field * distance), 1, 0.005);
    }
  }
}

TEST_P(BoundedSolve, ASphereAndADielectricCylinderMatchTheirClosedForms) {
  const std::string r = "sqrt((x - 0.005)^2 + (y - 0.005)^2 + (z - 0.005)^2)";
  const fs::path folder = run_deck(
      empty_deck({31, 40, 33}),
      {"object.ball={potential=1, inside='" + r + " < 0.002'}", "object.shell.inside=" + r + " > 0.0045"});
  EXPECT_NEAR(
      Table(folder / "history.csv")["ball_charge"][0] / (4 * kPi * kEpsilon0 / (1 / 0.002 - 1 / 0.0045)), 1,
      0.01);
  EXPECT_EQ(first_fields(folder).at("object", {15, 20, 16}), 1);
  EXPECT_EQ(first_fields(folder).at("object", {0, 0, 0}), 2);

  for (const double permittivity : {4.0, 1000.0}) {
    // The walls hold the exact potential outside a cylinder in a unit field.
    const double dipole = (permittivity - 1) / (permittivity + 1) * 4e-6;
    Overrides overrides{
        fmt::format("object.rod={{inside='(x - 0.005)^2 + (y - 0.005)^2 < 4e-6', permittivity={}}}",
                    permittivity),
        "output.history.probes.p=[0.005, 0.005]"};
    for (int side = 0; side < 4; ++side) {
      overrides.push_back(
          fmt::format("boundary.{}={{field='conductor', potential='(0.005 - x) * (1 - {} / ((x - 0.005)^2 + "
                      "(y - 0.005)^2))'}}",
                      side_name({}, static_cast<int>(side)), dipole));
    }
    EXPECT_NEAR(history(empty_deck({101, 87}), overrides)["p_E_x"][0] * (permittivity + 1) / 2, 1, 0.03);
  }
}

TEST_P(BoundedSolve, SlabsSideBySideAreCapacitorsInParallel) {
  const Table table =
      history(empty_deck({9, 10}),
              gap(0) + Overrides{"object.slab={inside='y > 0.002 && y < 0.005', permittivity=7}"});
  EXPECT_NEAR(table["x_high_charge"][0] / (kEpsilon0 * 1e4 * (0.007 + 7 * 0.003)), 1, 1e-5);
}

TEST_P(BoundedSolve, FloatingPlatesDivideTheVoltageAndStayUncharged) {
  const Table table = history(
      empty_deck({50, 3}), gap(0) + Overrides{"object.a={inside='abs(x - 0.00255) < 0.001', floating=true}",
                                              "object.b={inside='abs(x - 0.007) < 0.0005', floating=true}"});
  EXPECT_NEAR(table["a_potential"][0], 100 * 1.55 / 7, 1e-3);
  EXPECT_NEAR(table["b_potential"][0], 100 * 4.5 / 7, 1e-3);
  EXPECT_NEAR(table["a_charge"][0] / table["x_high_charge"][0], 0, 1e-9);
}

TEST_P(BoundedSolve, CircuitsFollowTheirTextbookCurves) {
  const double capacitance = kEpsilon0 / 0.01;
  const auto run = [&](const std::string& wiring) {
    return history(empty_deck({5}), gap(0, wiring) + Overrides{"time.steps=200"});
  };
  const Table resistor = run(fmt::format("potential=100, resistance={}", 1e-7 / capacitance));
  EXPECT_NEAR(resistor["x_high_potential"][0], 0, 1e-9);
  EXPECT_NEAR(resistor["x_high_potential"][100], 100 * (1 - std::exp(-1)), 0.01);
  EXPECT_NEAR(resistor["x_high_current"][100] / (100 * capacitance / 1e-7), std::exp(-1), 1e-4);

  const Table divider = run(fmt::format("potential='100 * cos(1e7 * t)', capacitance={}", 3 * capacitance));
  EXPECT_NEAR(divider["x_high_potential"][0], 75, 1e-6);
  EXPECT_NEAR(divider["x_high_potential"][200], 75 * std::cos(2), 1e-6);

  const Table pumped = run("current='2 * sin(1e7 * t)'");
  EXPECT_NEAR(pumped["x_high_potential"][200] / (2e-7 * (1 - std::cos(2)) / capacitance), 1, 1e-4);
  EXPECT_NEAR(pumped["x_low_current"][200], -2 * std::sin(2), 1e-3);

  const Table driven = history(empty_deck({5}), gap(0, "potential='100 * sin(1e7 * t)'") +
                                                    Overrides{"time.steps=200", "output.history.every=50"});
  EXPECT_NEAR(driven["x_high_current"][2] / (1e9 * capacitance), std::cos(1), 1e-4);
}

}  // namespace
}  // namespace tonks
