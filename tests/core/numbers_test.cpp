// The small functions that the promises about bits rest on.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/exact_sum.hpp"
#include "core/physics/maxwellian.hpp"
#include "core/physics/quiet_start.hpp"
#include "core/physics/shape.hpp"

namespace tonks {
namespace {

double exact_sum(const std::vector<double>& terms, std::size_t group, const SumRange& range) {
  TotalSum total{};
  for (std::size_t first = 0; first < terms.size(); first += group) {
    PartialSum<2> partial;
    for (std::size_t i = first; i < std::min(first + group, terms.size()); ++i) partial.add(terms[i], range);
    for (int k = 0; k < 4; ++k) total.digits[k] += partial.digit(k);
  }
  return total.value(range);
}

TEST(ExactSum, DoesNotDependOnOrderOrGrouping) {
  std::mt19937_64 random(1);
  std::vector<double> terms(20000);
  for (double& term : terms)
    term =
        std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), 10 - static_cast<int>(random() % 60));
  const SumRange range(10);
  const double sum = exact_sum(terms, 1, range);
  EXPECT_NEAR(sum, static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1e-11);
  for (const std::size_t group : {7, 256, kMostTerms}) {
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(exact_sum(terms, group, range), sum);
  }
}

TEST(ExactSum, KeepsWhatLargeTermsWouldSwallow) {
  EXPECT_EQ(exact_sum({1000, 0x1p-80, -1000}, 3, SumRange(10)), 0x1p-80);
}

TEST(ExactSum, HoldsTheMostTermsAtTheEndsOfItsRange) {
  for (const double term : {1023.5, -1023.5}) {
    EXPECT_EQ(exact_sum(std::vector<double>(3L * kMostTerms, term), kMostTerms, SumRange(10)),
              3 * kMostTerms * term);
  }
}

TEST(Position, ADisplacementIsTakenModuloTheBox) {
  std::mt19937_64 random(2);
  std::vector<float> counts{0.4F, -0.6F, 2.5F, 0x1p31F, -0x1p31F, 0x1p31F - 128, 0x1p32F, 0x3p31F};
  for (int i = 0; i < 10000; ++i)
    counts.push_back(std::ldexp(std::uniform_real_distribution(-1.F, 1.F)(random), i % 60));
  for (const float count : counts)
    ASSERT_EQ(to_displacement(count), static_cast<u32>(std::llrint(count))) << count;
}

template <class V>
void expect_shares_add_up(typename V::Word unit) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    // Also on a node, and as close to it as can be on either side.
    const auto fraction = make_vec<V::kDimensions>(
        [&](int) { return static_cast<typename V::Word>(random() % 3 == 0 ? random() % 3 - 1 : random()); });
    const Weights<V> weights(fraction);
    u64 total = 0;
    const auto add = [&](int node, u64 share) {
      double weight = 1;
      for (int axis = 0; axis < V::kDimensions; ++axis) weight *= weights(axis, node >> 2 * axis & 3);
      ASSERT_NEAR(static_cast<double>(share), weight * static_cast<double>(unit),
                  2 * V::kOrder * V::kDimensions);
      total += share;
    };
    share_out<V>(
        unit, weights, [](int axis, int j) { return j << 2 * axis; }, add, 0);
    ASSERT_EQ(total, unit);
  }
}

TEST(Shape, SharesFollowTheWeightsAndAddUpExactly) {
  expect_shares_add_up<Variant<float, 1, 1>>(1 << 22);
  expect_shares_add_up<Variant<float, 3, 1>>(1 << 22);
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

TEST(RandomStream, DependsOnSeedSpeciesPurposeAndId) {
  const std::set<u64> words{RandomStream(0, "a", Purpose::load).words(0)[0],
                            RandomStream(1, "a", Purpose::load).words(0)[0],
                            RandomStream(0, "b", Purpose::load).words(0)[0],
                            RandomStream(0, "a", Purpose::quiet_shift).words(0)[0],
                            RandomStream(0, "a", Purpose::load).words(u64{1} << 32)[0],
                            RandomStream(0, "a", Purpose::load).words(0)[2]};
  EXPECT_EQ(words.size(), 6);
}

}  // namespace
}  // namespace tonks
