#include "core/problem/controller.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "core/base/constants.hpp"
#include "core/base/statistics.hpp"

namespace tonks {
namespace {

/// A plant whose output approaches `steady(u)` with a lag, of which the part `direct` responds at once.
struct Plant {
  std::function<double(double)> steady;
  double lag;
  double direct;
  double noise;  ///< relative to the target
};

/// The mean output of the last 500 of 4000 periods.
double settled_output(const Control& control, const Plant& plant, Controller& controller, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> outputs;
  double state = 0.3 * plant.steady(control.first);
  for (int period = 0; period < 4000; ++period) {
    const double steady = plant.steady(controller.value());
    state += (steady - state) * -std::expm1(-1 / plant.lag);
    outputs.push_back(plant.direct * steady + (1 - plant.direct) * state +
                      plant.noise * control.target * normal(random));
    controller.add(outputs.back());
  }
  return mean_of(std::span(outputs).last(500));
}

TEST(Controller, NeedsNoGainsForPlantsOfAnySignSlopeAndLag) {
  for (const double exponent : {0.5, 2.0, 6.0, -1.0}) {
    for (const double goal : {0.4, 3.0}) {
      for (const auto& [lag, direct, noise] : {std::array{0.1, 0.0, 0.0},
                                               {10.0, 0.0, 0.002},
                                               {100.0, 0.0, 0.0},
                                               {300.0, 0.5, 0.01},
                                               {50.0, 0.8, 0.05}}) {
        // The noise must not hide the response at the first guess.
        const Control control{.target = -std::pow(goal, exponent), .first = 1, .low = 0.1, .high = 10};
        Controller controller(control);
        const Plant plant{[=](double u) { return -std::pow(u, exponent); }, lag, direct,
                          noise * std::min(1.0, -1 / control.target)};
        EXPECT_NEAR(settled_output(control, plant, controller, 1) / control.target, 1, 0.02)
            << exponent << ' ' << goal << ' ' << lag;
      }
    }
  }
}

TEST(Controller, CrossesZeroWithinARange) {
  const Control control{.target = -20, .first = 0, .low = -90, .high = 90};
  Controller controller(control);
  const Plant plant{[](double u) { return 10 + 50 * std::sin(u * kPi / 180); }, 30, 0, 0.01};
  EXPECT_NEAR(settled_output(control, plant, controller, 2), -20, 0.2);
  EXPECT_NEAR(controller.value(), -36.87, 2);
}

TEST(Controller, StopsOscillatingWhereTheSlopeHasGrown) {
  const Control control{.target = 850 * 850, .first = 0, .low = 0, .high = 1000};
  Controller controller(control);
  settled_output(control, {[](double u) { return u * u; }, 0.1, 1, 0}, controller, 1);
  EXPECT_NEAR(controller.value(), 850, 0.01);
}

TEST(Controller, KnowsWhenItCannotSucceed) {
  const Control control{.target = 50, .first = 1, .low = 0.1, .high = 10};
  Controller weak(control);
  settled_output(control, {[](double u) { return u; }, 5, 0, 1e-3}, weak, 3);
  EXPECT_TRUE(weak.status().is_at_limit);
  Controller deaf(control);
  settled_output(control, {[](double /*u*/) { return 5; }, 5, 0, 1e-3}, deaf, 3);
  EXPECT_TRUE(deaf.status().has_given_up);
  EXPECT_EQ(deaf.value(), 1);
}

}  // namespace
}  // namespace tonks
