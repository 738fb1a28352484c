#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/base/exact_sum.hpp"
#include "core/base/random.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

// The known answers that Salmon, Moraes, Dror and Shaw publish with the generator.
TEST(Philox, GivesThePublishedWords) {
  using Words = std::array<u32, 4>;
  EXPECT_EQ(philox({}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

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
  for (const std::size_t group : {7, 256, kMaxTerms}) {
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(exact_sum(terms, group, range), sum);
  }
}

TEST(ExactSum, KeepsWhatLargeTermsWouldSwallow) {
  EXPECT_EQ(exact_sum({1000, 0x1p-80, -1000}, 3, SumRange(10)), 0x1p-80);
}

TEST(ExactSum, HoldsTheMostTermsAtTheEndsOfItsRange) {
  for (const double term : {1023.5, -1023.5}) {
    EXPECT_EQ(exact_sum(std::vector<double>(3L * kMaxTerms, term), kMaxTerms, SumRange(10)),
              3 * kMaxTerms * term);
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

TEST(Drift, IsExactForALineSeesAnOvershootAndAllowsForNoise) {
  std::vector<double> line(100);
  std::vector<double> overshoot(100);
  for (int k = 0; k < 100; ++k) {
    line[k] = 5 + 0.02 * k;
    overshoot[k] = -std::pow((k - 49.5) / 50, 2);
  }
  EXPECT_NEAR(Drift(line).change, 2, 1e-12);
  EXPECT_NEAR(Drift(line).noise, 0, 1e-12);
  EXPECT_NEAR(Drift(overshoot).change, 2.0 / 3, 1e-3);
  std::mt19937 random(1);
  int quiet = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    for (double& value : line) value = static_cast<double>(random());
    quiet += Drift(line).change < Drift(line).noise ? 1 : 0;
  }
  EXPECT_NEAR(quiet, 900, 40);
}

}  // namespace
}  // namespace tonks
