// Time averages, maps against the phase, and distributions.
#include <gmock/gmock.h>

#include <numeric>

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

class Averages : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Averages);

VtkFile last_of(const std::filesystem::path& index) { return VtkFile(read_series(index).back().file); }

TEST_P(Averages, AMapHoldsALineAgainstThePhase) {
  const auto folder = run_deck(R"(grid = {cells = [6, 8], size = [1, 2]}
time = {step = 0.025, steps = 470}
boundary.y_low.field = 'conductor'
boundary.y_high = {field = 'conductor', potential = '10 * sin(2 * pi * t)'}
output.maps.fine = {period = 1, axis = 'y', periods = 7, stride = 7}
output.maps.coarse = {period = 1, phases = 2, through = [0, 1.5], every = 200}
)");
  const VtkFile fine = last_of(folder / "maps/fine.pvd");
  ASSERT_EQ(fine.extent.points, (Index3{9, 40, 1}));
  for (int phase = 0; phase < 40; ++phase) {
    const double turn = fine.origin[1] + phase * fine.spacing[1];
    EXPECT_NEAR(fine.at("potential", {4, phase, 0}), 5 * std::sin(2 * kPi * turn), 1e-4);
    EXPECT_NEAR(fine.at("E", {8, phase, 0}, 1), -5 * std::sin(2 * kPi * turn), 1e-4);
  }
  EXPECT_EQ(read_series(folder / "maps/coarse.pvd").size(), 3);
  // The mean of sin(πk/20) over k from 0 to 19.
  EXPECT_NEAR(last_of(folder / "maps/coarse.pvd").at("potential", {3, 1, 0}), -7.5 / std::tan(kPi / 40) / 20,
              1e-4);
}

TEST_P(Averages, AHistogramWithNoMultipleOfItsStrideHoldsItsOwnStep) {
  const auto last_counts = [&](const Overrides& more) {
    const auto folder = run_deck(
        thermal_deck({16}),
        Overrides{"output.histograms.h={species='electrons', axes=['x'], bins=16, every=18}"} + more);
    return VtkFile(read_series(folder / "histograms/h.pvd").back().file).cell_data["particles"];
  };
  EXPECT_EQ(last_counts({"output.histograms.h.average=14", "output.histograms.h.stride=7"}), last_counts({}));
}

TEST(AverageDeck, AStrideInStepWithTheDriveOrAnEmptyRegionWarns) {
  const auto warnings = [](const std::string& more) {
    return parse_deck(thermal_deck({16}), "deck.toml",
                      {"boundary={x_low.field='conductor', x_high={field='conductor', potential='sin(pi * t "
                       "* omega_p)'}}",
                       "time.steps=400", more})
        .warnings;
  };
  EXPECT_THAT(warnings("output.fields={average=400, stride=20}"),
              testing::Contains(testing::HasSubstr("at one phase")));
  EXPECT_THAT(warnings("output.fields={average=400, stride=21}"), testing::IsEmpty());
  EXPECT_THAT(warnings("output.histograms.h={species='electrons', axes=['vx'], region='x > 2'}"),
              testing::Contains(testing::HasSubstr("may stay empty")));
}

TEST_P(Averages, PowerIsWhatTheParticlesGain) {
  const auto folder =
      run_deck(thermal_deck({32}),
               {"fields.external_E=['1e4 * sin(omega_p * t / 3)', 3e3, 0]", "time.steps=200",
                "species.electrons.per_cell=200", "output.fields={average=200, moments=['power_density']}"});
  const Table history(folder / "history.csv");
  const VtkFile fields = last_of(folder / "fields.pvd");
  const std::vector<double>& power = fields.point_data.at("electrons_power_density");
  const double gained = history["kinetic_energy"].back() - history["kinetic_energy"][0];
  EXPECT_NEAR(
      std::accumulate(power.begin(), power.end() - 1, 0.0) * fields.spacing[0] * history["time"].back(),
      gained, 0.02 * gained);
}

TEST_P(Averages, TheProbabilityFunctionOfARegionIsMaxwells) {
  const auto folder =
      run_deck(thermal_deck({64}),
               {"fields={self_consistent=false}", "species.electrons.temperature=x < L / 2 ? 2 : 20 eV",
                "species.electrons.per_cell=4000", "species.electrons.loading=quiet",
                "time={step='1e-4 / omega_p', steps=12}",
                "output.histograms.f={species='electrons', axes=['energy'], bins=200, range=[0, '40 eV'], "
                "region='x < L / 4', average=10, stride=3}"});
  const VtkFile file = last_of(folder / "histograms/f.pvd");
  for (const int bin : {0, 5, 20}) {
    const double maxwell = 2 / std::sqrt(kPi) * std::pow(2, -1.5) * std::exp(-(bin + 0.55) * 0.2 / 2);
    EXPECT_NEAR(file.cell_data.at("probability_function")[bin], maxwell, 0.06 * maxwell);
  }
  const auto sum = [&](const char* name) {
    return std::accumulate(file.cell_data.at(name).begin(), file.cell_data.at(name).end(), 0.0);
  };
  EXPECT_NEAR(sum("distribution") * 0.2, 1, 1e-9);
  const Problem problem = thermal_problem({64});
  EXPECT_NEAR(sum("particles") / problem.species[0].estimates.real_particles, 0.25, 1e-3);
}

TEST(AveragedSteps, AreThoseOfTheWindowsThatAreMultiplesOfTheStride) {
  for (i64 code = 0; code < 6000; ++code) {
    const TimeAverage output{
        {1 + code % 7, code % 23, code % 2 == 1}, 1 + code % 11, 1 + code % 13 % (1 + code % 11)};
    for (i64 step = 0; step <= output.schedule.last; ++step) {
      ASSERT_EQ(output.counts(step),
                step % output.stride == 0 && output.schedule.next(step) - step < output.average);
    }
  }
}

TEST(MapKeys, ThatCannotWorkAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"period='1.05 / omega_p'", "it is 10.5 steps"},
      {"period='1 / omega_p', phases=4", "must divide the period's 10 steps. Use 2"},
      {"period='1 / omega_p', stride=2, periods=9", "some phases could get no step"},
      {"period='1 / omega_p', axis='y'", "has no y"},
      {"period='1 / omega_p', moments=['ionization_rate']", "nothing ionises"}};
  for (const auto& [keys, message] : cases) {
    EXPECT_THAT([&keys = keys] { thermal_problem({8}, {"output.maps.m={" + keys + "}"}); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace tonks
