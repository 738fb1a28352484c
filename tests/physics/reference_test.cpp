// The cases of tonks-verify, and the fits that they rest on.
#include <algorithm>

#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

class Reference : public testing::TestWithParam<std::tuple<Case, std::string>> {
  void SetUp() override { require_backend(std::get<1>(GetParam())); }
};

TEST_P(Reference, AgreesWithTheory) {
  const auto& [reference, backend] = GetParam();
  Lab lab(backend, 0);
  const Measurements measurements = reference.measure(lab);
  ASSERT_FALSE(measurements.empty());
  for (const Measurement& one : measurements) {
    EXPECT_TRUE(one.passed()) << one.quantity << ": " << one.measured << ", expected " << one.expected;
  }
}

std::vector<Case> default_cases() {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [](const Case& one) { return one.full; });
  return cases;
}

std::string case_name(const testing::TestParamInfo<Reference::ParamType>& info) {
  std::string name = std::get<0>(info.param).name + "_" + std::get<1>(info.param);
  std::replace(name.begin(), name.end(), '.', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(On, Reference,
                         testing::Combine(testing::ValuesIn(default_cases()), testing::Values("cpu", "gpu")),
                         case_name);

template <class Function>
Signal sampled(const Function& function) {
  Signal signal;
  for (int i = 0; i < 300; ++i) {
    signal.time.push_back(2 + 0.05 * i);
    signal.value.emplace_back(function(signal.time.back()));
  }
  return signal;
}

TEST(Fit, FindsADampedCosine) {
  const Wave wave = fit_standing_wave(
      sampled([](double t) { return 3e-7 * std::exp(-0.21 * t) * std::cos(1.7 * t + 1); }), 0.5, 3);
  EXPECT_NEAR(wave.frequency, 1.7, 1e-6);
  EXPECT_NEAR(wave.rate, -0.21, 1e-6);
}

TEST(Fit, FindsAGrowingWave) {
  const Wave wave = fit_growth(sampled([](double t) { return std::exp(std::complex(0.3, -0.9) * t); }));
  EXPECT_NEAR(wave.frequency, 0.9, 1e-12);
  EXPECT_NEAR(wave.rate, 0.3, 1e-12);
}

TEST(Measurement, FailsOutsideItsToleranceAndOnNaN) {
  EXPECT_TRUE((Measurement{"", -1.02, -1, 0.03}).passed());
  EXPECT_FALSE((Measurement{"", -1.04, -1, 0.03}).passed());
  for (const auto test :
       {Measurement::Test::relative, Measurement::Test::absolute, Measurement::Test::at_least}) {
    EXPECT_FALSE((Measurement{"", std::nan(""), 1, 0.03, test}).passed());
    EXPECT_FALSE((Measurement{"", 0.9, 1, 0.03, test}).passed());
  }
}

}  // namespace
}  // namespace tonks
