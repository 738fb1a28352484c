// The time average of the ionisation rate counts every event.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/busy_run.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

/// Electrons that ionise two gases between reflecting walls. The deck can use the persistent kernel.
const char* const kTwoGases = R"(grid = {cells = [10], size = [1]}
time = {step = 1e-10, steps = 240}
boundary.x_low = {field = 'conductor', particles = 'reflect'}
boundary.x_high = {field = 'conductor', particles = 'reflect'}
species.e = {particle = 'electron', density = 2e3, weight = 1, temperature = '30 eV'}
species.i = {charge = 'q_e', mass = '40 amu', weight = 1}
gas.g = {mass = '40 amu', temperature = 0, density = 1e20}
gas.h = {mass = '40 amu', temperature = 0, density = '1e20 * x'}
collisions.c = {species = 'e', gas = 'g', ions = 'i', process.p = {kind = 'ionization', threshold = '15 eV', formula = 2e-20}}
collisions.d = {species = 'e', gas = 'h', ions = 'i', process.p = {kind = 'ionization', threshold = '10 eV', formula = 2e-20}}
output.history.every = 40
)";

class IonizationRate : public OnDevice {
 protected:
  static std::vector<double> rate(const std::filesystem::path& index, int file, const std::string& set) {
    return VtkFile(read_series(index).at(file).file).point_data.at(set + "_ionization_rate");
  }

  /// Compares ∫∫ rate dx dt of a file with the history's count from step `first` to step `last`.
  static void expect_count(const std::filesystem::path& folder, const std::string& series, int file,
                           int first, int last) {
    for (const std::string set : {"c", "d"}) {
      const std::vector<double> values = rate(folder / (series + ".pvd"), file, set);
      double sum = 0;
      for (std::size_t i = 0; i < values.size(); ++i) sum += (i % 11 % 10 == 0 ? 0.5 : 1) * values[i];
      const double phases = static_cast<double>(values.size()) / 11;
      const Table history(folder / "history.csv");
      const double count = history[set + "_ionization"][last / 40] - history[set + "_ionization"][first / 40];
      EXPECT_GT(count, 20);
      // The file has single precision.
      EXPECT_NEAR(sum * 0.1 / phases * (last - first) * 1e-10, count, 1e-6 * count) << series << file << set;
    }
  }
};
TONKS_ON_BOTH_DEVICES(IonizationRate);

Overrides strided_outputs(int stride) {
  return {
      fmt::format("output.fields={{every=80, average=120, stride={}, moments=['ionization_rate']}}", stride),
      fmt::format("output.maps.m={{period=4e-9, periods=4, phases=2, stride={}}}", stride)};
}

TEST_P(IonizationRate, IntegratesToTheCountOfTheHistory) {
  for (const int subcycle : {1, 4}) {
    const auto folder =
        run_deck(kTwoGases, strided_outputs(17) + Overrides{fmt::format("species.e.subcycle={}", subcycle)});
    expect_count(folder, "fields", 1, 0, 80);
    expect_count(folder, "fields", 2, 40, 160);
    expect_count(folder, "fields", 3, 120, 240);
    expect_count(folder, "maps/m", 0, 80, 240);
  }
}

TEST_P(IonizationRate, DependsOnNeitherTheStrideNorTheOtherOutput) {
  const auto every_step = run_deck(kTwoGases, strided_outputs(1) + Overrides{"output.history.every=1"});
  const auto strided = run_deck(kTwoGases, strided_outputs(19));
  for (const char* set : {"c", "d"}) {
    EXPECT_EQ(rate(strided / "fields.pvd", 3, set), rate(every_step / "fields.pvd", 3, set));
    EXPECT_EQ(rate(strided / "maps/m.pvd", 0, set), rate(every_step / "maps/m.pvd", 0, set));
  }
}

TEST_P(IonizationRate, OfOneStepIsThatOfTheLastPush) {
  const Overrides single{"output.fields={every=100, moments=['ionization_rate']}", "species.e.density=2e4"};
  const auto every_step = run_deck(kTwoGases, single + Overrides{"output.history.every=1"});
  const std::vector<double> values = rate(run_deck(kTwoGases, single) / "fields.pvd", 1, "d");
  const std::vector<double> counts = Table(every_step / "history.csv")["d_ionization"];
  ASSERT_GT(counts[100], counts[99]);
  const double sum =
      std::accumulate(values.begin(), values.end(), 0.0) - (values.front() + values.back()) / 2;
  EXPECT_NEAR(sum * 0.1 * 1e-10, counts[100] - counts[99], 1e-4);  // the file has single precision
}

TEST_P(IonizationRate, PassesThroughACheckpoint) {
  const Overrides overrides = strided_outputs(17) + Overrides{"output.checkpoint.every=150"};
  const auto whole = run_deck(kTwoGases, overrides);
  const auto killed = run_deck(kTwoGases, overrides);
  as_if_killed(killed);
  EXPECT_TRUE(resume(killed, overrides));
  EXPECT_TRUE(same_results(whole, killed));
}

}  // namespace
}  // namespace tonks
