// A quiet start in a box with walls.
#include <fmt/format.h>

#include <set>

#include "core/physics/quiet_start.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// `axes` names the axes that have walls.
Overrides walls_along(const std::string& axes) {
  Overrides walls{"fields.background=none", "species.electrons.loading=quiet", "time.steps=0"};
  for (const char axis : axes) {
    walls.push_back(fmt::format("boundary.{}_low.field=conductor", axis));
    walls.push_back(fmt::format("boundary.{}_high.field=symmetry", axis));
  }
  return walls;
}

class QuietWalls : public OnDevice {};
TONKS_ON_BOTH_DEVICES(QuietWalls);

TEST_P(QuietWalls, AUniformPlasmaHasItsDensityOnEveryNode) {
  for (const auto& [cells, axes] :
       std::vector<std::pair<std::vector<int>, std::string>>{{{5}, "x"},
                                                             {{4, 3}, "y"},
                                                             {{5, 2}, "xy"},
                                                             {{3, 4, 2}, "z"},
                                                             {{3, 4, 2}, "xz"},
                                                             {{3, 4, 2}, "yz"},
                                                             {{3, 2, 5}, "xyz"}}) {
    for (const int shape : {1, 2, 3}) {
      for (const int per_cell : {1, 2, 3, 4, 5, 6, 7, 16, 31}) {
        const Problem problem = thermal_problem(
            cells,
            walls_along(axes) + Overrides{fmt::format("numerics={{shape={}, precision='double'}}", shape),
                                          fmt::format("species.electrons.per_cell={}", per_cell)});
        // Only the rounding of positions and weights remains.
        for (const double density : Simulation(device(), problem).field("electrons_density").values)
          ASSERT_NEAR(density / 1e16, 1, 1e-12) << axes << ", shape " << shape << ", " << per_cell;
      }
    }
  }
}

TEST_P(QuietWalls, APlasmaThatIsFarFromTheCornersKeepsThePlainLattice) {
  const Overrides slab{"species.electrons.density=abs(x - L / 2) < L / 8 ? n0 : 0",
                       "fields={self_consistent=false}"};
  EXPECT_EQ(FinishedRun(device(), thermal_problem({16, 8}, walls_along("xy") + slab)).hash(),
            FinishedRun(device(), thermal_problem({16, 8}, walls_along("x") + slab)).hash());
}

TEST(QuietStart, MirroredPointsAreDistinctAndSpreadEvenlyAlongEachAxis) {
  const Grid grid{.dimensions = 3, .cells = {2, 2, 2}};
  for (int per_cell = 1; per_cell <= 70; ++per_cell) {
    const QuietStart quiet(grid, 8 * i64{per_cell}, {0, "", Purpose::quiet_shift}, {true, true, true});
    std::set<std::array<double, 3>> points;
    std::array<std::vector<double>, 3> along;
    for (i64 k = 0; k < per_cell; ++k) {
      const std::array<double, 6> point = quiet(8 * k);  // in the first cell
      points.insert({point[0], point[1], point[2]});
      for (int axis = 0; axis < 3; ++axis) along[axis].push_back(2 * point[axis] * per_cell);
    }
    ASSERT_EQ(points.size(), per_cell);
    for (std::vector<double>& places : along) {
      std::ranges::sort(places);
      // Up to 7 points share a coordinate, so a point is at most 3 places from its even position.
      for (int k = 0; k < per_cell; ++k) ASSERT_NEAR(places[k], k + 0.5, 3 + 1e-12) << per_cell;
    }
  }
}

}  // namespace
}  // namespace tonks
