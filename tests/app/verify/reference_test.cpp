// The cases of tonks-verify, and the fits that they rest on.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {

void PrintTo(const Case& reference, std::ostream* stream) { *stream << reference.name; }

namespace {

/// Each of these takes over 15 s, and a shorter case covers the same code.
const std::set<std::string, std::less<>> kSlowOnACpu{
    "turner_case1", "child_langmuir_faces", "child_langmuir_object", "lucas_saelee_f1", "landau_2d", "reid_1",
    "reid_24",      "coarse_cells_2d",      "manufactured_3d"};

class Reference : public testing::TestWithParam<std::tuple<Case, std::string>> {
  void SetUp() override { require_backend(std::get<1>(GetParam())); }
};

TEST_P(Reference, AgreesWithTheory) {
  const auto& [reference, backend] = GetParam();
  if (backend == "cpu" && kSlowOnACpu.contains(reference.name) && std::getenv("TONKS_FULL_TESTS") == nullptr)
    GTEST_SKIP() << "tools/test --full runs this case on the CPU";
  CaseRunner runner(backend, 0);
  Measurements measurements;
  try {
    measurements = reference.measure(runner);
  } catch (const MissingData& lack) {
    GTEST_SKIP() << lack.what();
  }
  ASSERT_FALSE(measurements.empty());
  for (const Measurement& one : measurements) {
    EXPECT_TRUE(one.passed()) << one.quantity << ": " << one.measured << ", expected " << one.expected;
  }
}

std::string case_name(const testing::TestParamInfo<Reference::ParamType>& info) {
  std::string name = std::get<0>(info.param).name + "_" + std::get<1>(info.param);
  std::replace(name.begin(), name.end(), '.', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(On, Reference,
                         testing::Combine(testing::ValuesIn(choose_cases({}, false)),
                                          testing::Values("cpu", "gpu")),
                         case_name);

class Verify : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Verify);

TEST_P(Verify, PrintsARowForEachQuantityAndWritesJson) {
  const Outcome outcome = run_program({beside_program("tonks-verify"), "--device", GetParam(), "--seeds", "2",
                                       "--json", "found.json", "--keep", "runs", "gyration", "exb_drift"},
                                      scratch());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(std::count(outcome.out.begin(), outcome.out.end(), '\n'), 1 + 2 * 3);
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("exb_drift +1 drift along x in m/s +[0-9.]+ +100000 .* 0.5 % +pass"));
  const auto json = nlohmann::json::parse(contents(scratch() / "found.json"));
  EXPECT_EQ(json["passed"], true);
  EXPECT_NEAR(json["cases"][3]["measurements"][0]["measured"].get<double>(), 1e5, 500);
  EXPECT_EQ(Table(scratch() / "runs/exb_drift_1.out/history.csv")["step"].front(), 0);
  const Outcome again =
      run_program({beside_program("tonks-verify"), "--keep", "runs", "gyration"}, scratch());
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, testing::HasSubstr("an empty folder"));
}

TEST_P(Verify, FailsWhereThePhysicsIsWrongOrARunFails) {
  // The program finds its decks beside itself, so this copy of it runs a field that is 3 % too strong.
  namespace fs = std::filesystem;
  fs::copy_file(beside_program("tonks-verify"), scratch() / "tonks-verify");
  fs::create_symlink(beside_program("tonks"), scratch() / "tonks");
  fs::create_directory(scratch() / "inputs");
  fs::copy_file(beside_program("inputs/one_electron.csv"), scratch() / "inputs/one_electron.csv");
  std::string deck = contents(beside_program("inputs/exb_drift.toml"));
  write_file(scratch() / "inputs/exb_drift.toml", deck.replace(deck.find("1 kV/m"), 1, "1.03"));
  const Outcome outcome =
      run_program({scratch() / "tonks-verify", "--device", GetParam(), "gyration", "exb_drift"}, scratch());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex(
                               "[+](2.99|3.00)[0-9] % +0.5 % +FAIL\n  tonks run inputs/exb_drift.toml"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("FAIL\n  gyration.toml ended with status 2"));
}

TEST(VerifyUsage, AnUnknownCaseOrABadPathIsStatus2) {
  const ScratchFolder scratch;
  const Outcome unknown = run_program({beside_program("tonks-verify"), "bunneman"}, scratch.path());
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, testing::HasSubstr("Did you mean 'buneman'?"));
  EXPECT_EQ(run_program({beside_program("tonks-verify"), "--json", "absent/a.json"}, scratch.path()).status,
            2);
  EXPECT_EQ(choose_cases({"turner_case"}, true).size(), 1);
  EXPECT_EQ(choose_cases({"turner_case4"}, false).size(), 1);
  EXPECT_EQ(choose_cases({"landau"}, true).size(), choose_cases({"landau"}, false).size() + 1);
  EXPECT_EQ(choose_cases({"landau_3d", "two_stream"}, false).size(), 2);
}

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
  for (const auto test : {Measurement::Test::relative, Measurement::Test::absolute,
                          Measurement::Test::at_least, Measurement::Test::between}) {
    EXPECT_FALSE((Measurement{"", std::nan(""), 1, 0.03, test}).passed());
    EXPECT_FALSE((Measurement{"", 0.9, 1, 0.03, test}).passed());
  }
}

}  // namespace
}  // namespace tonks
