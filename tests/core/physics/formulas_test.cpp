// The small functions that the promises about bits rest on.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/physics/boris.hpp"
#include "core/physics/emission.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/quiet_start.hpp"
#include "core/physics/relativity.hpp"
#include "core/physics/shape.hpp"

namespace tonks {
namespace {

TEST(Position, ADisplacementIsTakenModuloTheBox) {
  std::mt19937_64 random(2);
  std::vector<float> counts{0.4F, -0.6F, 2.5F, 0x1p31F, -0x1p31F, 0x1p31F - 128, 0x1p32F, 0x3p31F};
  for (int i = 0; i < 10000; ++i)
    counts.push_back(std::ldexp(std::uniform_real_distribution(-1.F, 1.F)(random), i % 60));
  for (const float count : counts)
    ASSERT_EQ(to_displacement(count), static_cast<u32>(std::llrint(count))) << count;
}

template <class V>
void expect_charges_add_up(typename V::Word unit) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    // Also on a node, and as close to it as can be on either side.
    const auto fraction = make_vec<V::kDimensions>(
        [&](int) { return static_cast<typename V::Word>(random() % 3 == 0 ? random() % 3 - 1 : random()); });
    const Weights<V> weights(fraction);
    u64 total = 0;
    const auto add = [&](int node, u64 charge_part) {
      double weight = 1;
      for (int axis = 0; axis < V::kDimensions; ++axis) weight *= weights(axis, node >> 2 * axis & 3);
      ASSERT_NEAR(static_cast<double>(charge_part), weight * static_cast<double>(unit),
                  2 * V::kOrder * V::kDimensions);
      total += charge_part;
    };
    scatter_charge<V>(
        unit, weights, [](int axis, int j) { return j << 2 * axis; }, add, 0);
    ASSERT_EQ(total, unit);
  }
}

TEST(Shape, FixedPointChargesFollowTheWeightsAndAddUpExactly) {
  expect_charges_add_up<Variant<float, 1, 1>>(1 << 22);
  expect_charges_add_up<Variant<float, 3, 1>>(1 << 22);
  expect_charges_add_up<Variant<float, 3, 2>>(1 << 22);
  expect_charges_add_up<Variant<float, 3, 3>>(1 << 22);
  expect_charges_add_up<Variant<double, 2, 1>>(u64{1} << 51);
  expect_charges_add_up<Variant<double, 3, 3>>(u64{1} << 51);
}

/// A B-spline of order p has its centre at the particle and, from p = 2 on, the variance (p + 1)/12.
template <int Order>
void expect_spline_moments() {
  using V = Variant<double, 1, Order>;
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 1000; ++trial) {
    const u64 position = random();
    const CellPosition<V> place = locate<V>({{position}}, {9, 1, 1}, {9, 1, 1});
    std::array<double, 3> moments{};
    for (int j = 0; j < V::kWidth; ++j) {
      const int node = GridOffsets<V>{place.cell, {9, 1, 1}}(0, j);
      const double distance = std::remainder(node - 9 * std::ldexp(position, -64), 9);
      for (int power = 0; power < 3; ++power)
        moments[power] += Weights<V>(place.fraction)(0, j) * std::pow(distance, power);
    }
    ASSERT_NEAR(moments[0], 1, 1e-14);
    ASSERT_NEAR(moments[1], 0, 1e-14);
    ASSERT_NEAR(moments[2], (Order + 1) / 12.0, 1e-14);
  }
}

TEST(Shape, HigherOrderShapesHaveTheMomentsOfBSplines) {
  expect_spline_moments<2>();
  expect_spline_moments<3>();
}

TEST(Boris, TurnsByTwiceTheArcTangentKeepsTheSpeedAndHalvesExactly) {
  std::mt19937_64 random(6);
  const auto draw = [&](int /*axis*/) { return std::normal_distribution(0.0, 1.0)(random); };
  for (int trial = 0; trial < 1000; ++trial) {
    const Vec3<double> turn = make_vec<3>(draw);
    const Vec3<double> across = cross(turn, make_vec<3>(draw));
    const Vec3<double> turned = boris_rotate(across, turn);
    const double square = dot(across, across);
    ASSERT_NEAR(dot(turned, turned) / square, 1, 1e-13);
    ASSERT_NEAR(dot(turned, across) / square, std::cos(2 * std::atan(std::sqrt(dot(turn, turn)))), 1e-13);
    ASSERT_GT(dot(turned, cross(across, turn)), 0);
    const Vec3<double> any = make_vec<3>(draw);
    const Vec3<double> twice = boris_rotate(boris_rotate(any, half_rotation(turn)), half_rotation(turn));
    for (int axis = 0; axis < 3; ++axis) ASSERT_NEAR(twice[axis], boris_rotate(any, turn)[axis], 1e-13);
  }
}

TEST(Emission, TheFluxQuantileInvertsTheIntegralOfTheFlux) {
  for (const double drift : {-8.0, -1.0, 0.0, 0.3, 4.0, 300.0}) {
    for (const double u : {1e-9, 0.01, 0.5, 0.999}) {
      const auto above = [&](double from) {
        double sum = 0;
        for (int i = 0; i < 200000; ++i) {
          const double v = std::max(from, drift - 10) + (i + 0.5) * 1e-4;
          sum += v * std::exp(-0.5 * (v - drift) * (v - drift));
        }
        return sum;
      };
      EXPECT_NEAR(above(flux_quantile(u, drift)) / above(0) / u, 1, 1e-5) << drift << ' ' << u;
    }
  }
}

TEST(Relativity, ABoostAddsVelocitiesByEinsteinsRule) {
  // 0.6 c and 0.8 c along one line make 35/37 c, and 0.8 c across 0.6 c shrinks to 0.64 c.
  const Vec3<double> along = lorentz_boost({{4.0 / 3, 0, 0}}, {{0.6, 0, 0}}, 1);
  EXPECT_NEAR(along[0] / lorentz_factor(along, 1.0), 35.0 / 37, 1e-15);
  const Vec3<double> across = lorentz_boost({{0, 4.0 / 3, 0}}, {{0.6, 0, 0}}, 1);
  EXPECT_NEAR(across[0] / lorentz_factor(across, 1.0), 0.6, 1e-15);
  EXPECT_NEAR(across[1] / lorentz_factor(across, 1.0), 0.64, 1e-15);
}

TEST(Maxwellian, TheQuantileInvertsTheErrorFunction) {
  for (int i = -700; i <= 500; ++i) {
    const double speed = 0.01 * i;
    ASSERT_NEAR(maxwellian_quantile(0.5 * std::erfc(-speed / std::sqrt(2.0))), speed, 1e-8);
  }
}

TEST(QuietStart, SpacesEachCoordinateEvenlyInEveryCell) {
  const Grid grid{.dimensions = 3, .cells = {3, 2, 5}};
  for (const int per_cell : {1, 2, 6, 16, 35}) {
    const QuietStart quiet(grid, 30L * per_cell, {0, "electrons", Purpose::quiet_shift});
    for (int axis = 0; axis < 3; ++axis) {
      std::multiset<double> ranks;
      for (int i = 0; i < 30 * per_cell; ++i)
        ranks.insert(std::round(2 * quiet(i)[axis] * grid.cells[axis] * per_cell));
      for (int rank = 0; rank < grid.cells[axis] * per_cell; ++rank)
        ASSERT_EQ(ranks.count(2 * rank + 1), 30 / grid.cells[axis]);
    }
  }
}

TEST(QuietStart, KeepsItsLatticePastFourBillionParticles) {
  const i64 count = (i64{1} << 39) + 1;
  const QuietStart quiet({.dimensions = 2, .cells = {2, 2, 1}}, count,
                         {0, "electrons", Purpose::quiet_shift});
  for (const i64 i : {i64{0}, i64{1} << 33, count - 2})
    EXPECT_NEAR(std::fmod(quiet(i + 1)[1] - quiet(i)[1] + 1, 1), 0.6180339887, 1e-9) << i;
}

}  // namespace
}  // namespace tonks
