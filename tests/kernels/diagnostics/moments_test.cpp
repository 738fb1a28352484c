// Moments and averages in the field files.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

const std::string kAll =
    "output.fields.moments=['velocity', 'temperature', 'directional_temperature', 'current_density']";

class Moments : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Moments);

TEST_P(Moments, AreThoseOfTheDeck) {
  const std::string electrons =
      "species.electrons={particle='electron', density='n0', temperature=['1 eV', '2 eV', '6 eV'], drift=[0, "
      "'3 * v_t', 'v_t * sin(2 * pi * x / L)'], per_cell=2000, loading='quiet'}";
  const std::string ions =
      "species.ions={particle='alpha', density='x < L / 2 ? n0 : 0', drift=[1e6, 0, 0], per_cell=10, "
      "loading='quiet'}";
  for (const std::vector<int>& cells : {std::vector{24}, {24, 2}, {24, 2, 3}}) {
    for (const int shape : {1, 2, 3}) {
      const VtkFile fields(
          run_deck(thermal_deck(cells),
                   {kAll, "time.steps=0", fmt::format("numerics.shape={}", shape), electrons, ions}) /
          "fields/fields_000000.vti");
      const double speed = std::sqrt(2 * kElementaryCharge / kElectronMass);
      // 2000 quiet particles give these to a percent or two.
      const Index3 crest{6, 0, 0};
      EXPECT_NEAR(fields.at("electrons_velocity", crest, 1) / speed, 3, 0.02);
      EXPECT_NEAR(fields.at("electrons_velocity", crest, 2) / speed, 1, 0.03);
      EXPECT_NEAR(fields.at("electrons_temperature", crest), 3, 0.06);
      EXPECT_NEAR(fields.at("electrons_directional_temperature", crest, 0), 1, 0.03);
      EXPECT_NEAR(fields.at("electrons_directional_temperature", crest, 2), 6, 0.18);
      EXPECT_NEAR(fields.at("electrons_current_density", crest, 1) / (1e16 * kElementaryCharge * speed), -3,
                  0.02);
      EXPECT_NEAR(fields.at("ions_current_density", crest, 0) / (1e22 * kElementaryCharge), 2, 1e-3);
      EXPECT_NEAR(
          fields.at("current_density", crest, 0),
          fields.at("ions_current_density", crest, 0) + fields.at("electrons_current_density", crest, 0),
          1e-3);
      // A cold beam of 20 keV stays cold, and nothing is where no particle is.
      EXPECT_NEAR(fields.at("ions_temperature", crest), 0, 1e-6);
      EXPECT_EQ(fields.at("ions_velocity", {18, 0, 0}), 0);
      EXPECT_EQ(fields.at("ions_temperature", {18, 0, 0}), 0);
    }
  }
}

TEST_P(Moments, OfAQuietStartShowItsTemperatureWithinEachCellForAnyCount) {
  for (const std::vector<int>& cells : {std::vector{256}, {16, 16}, {7, 6, 6}}) {
    for (const char* per_cell : {"39", "39.01"}) {
      const VtkFile fields(
          run_deck(thermal_deck(cells), {kAll, "time.steps=0", "species.electrons.loading=quiet",
                                         fmt::format("species.electrons.per_cell={}", per_cell)}) /
          "fields/fields_000000.vti");
      for (int axis = 0; axis < 3; ++axis) {
        double sum = 0;
        for (int i = 0; i < fields.extent.count(); ++i)
          sum += fields.at("electrons_directional_temperature", fields.extent.point(i), axis);
        // A velocity that followed the position would be a flow, and no heat.
        EXPECT_NEAR(sum / static_cast<double>(fields.extent.count()), 2, 0.06)
            << cells.size() << "D, " << per_cell << ", axis " << axis;
      }
    }
  }
}

TEST_P(Moments, AddUpToTheHistorysMomentumAndEnergy) {
  const std::filesystem::path folder =
      run_deck(thermal_deck({11, 7}),
               {kAll, "numerics.precision=double", "numerics.shape=2", "fields.external_B=[0, 0, 0.03]"});
  const VtkFile fields(folder / "fields/fields_000020.vti");
  double momentum = 0;
  double energy = 0;
  for (int i = 0; i < 77; ++i) {
    const Index3 node = Extent{{11, 7, 1}}.point(i);
    const double particles = fields.at("electrons_density", node) * fields.spacing[0] * fields.spacing[1];
    momentum += particles * kElectronMass * fields.at("electrons_velocity", node, 1);
    energy += 1.5 * particles * kElementaryCharge * fields.at("electrons_temperature", node);
    for (int axis = 0; axis < 3; ++axis)
      energy += 0.5 * particles * kElectronMass * std::pow(fields.at("electrons_velocity", node, axis), 2);
  }
  const Table history(folder / "history.csv");
  EXPECT_NEAR(momentum / history["electrons_momentum_y"].back(), 1, 1e-10);
  EXPECT_NEAR(energy / history["kinetic_energy"].back(), 1, 1e-10);
}

TEST_P(Moments, AnAverageIsTheMeanOfTheStepsThatEndAtItsFile) {
  const Overrides common{kAll, "numerics.precision=double", "time.steps=13"};
  std::vector<VtkFile> steps;
  for (const SeriesEntry& entry : read_series(
           run_deck(thermal_deck({5, 4}), common + Overrides{"output.fields.every=1"}) / "fields.pvd")) {
    steps.emplace_back(entry.file);
  }
  std::mt19937 random(8);
  for (int trial = 0; trial < 12; ++trial) {
    const int every = 1 + static_cast<int>(random() % 8);
    const int average = 1 + static_cast<int>(random() % 16);
    SCOPED_TRACE(fmt::format("every {}, average {}", every, average));
    const auto files = read_series(
        run_deck(thermal_deck({5, 4}), common + Overrides{fmt::format("output.fields.every={}", every),
                                                          fmt::format("output.fields.average={}", average)}) /
        "fields.pvd");
    ASSERT_EQ(files.size(), divide_up(13, every) + 1);
    for (int k = 0; k < std::ssize(files); ++k) {
      const VtkFile found(files[k].file);
      const int last = std::min(k * every, 13);
      const int first = std::max(last - average + 1, 0);
      for (const char* array : {"potential", "E", "charge_density", "electrons_density", "current_density"}) {
        const std::vector<double>& values = found.point_data.at(array);
        const double scale = *std::max_element(values.begin(), values.end());
        for (std::size_t i = 0; i < values.size(); ++i) {
          double sum = 0;
          for (int step = first; step <= last; ++step) sum += steps[step].point_data.at(array)[i];
          ASSERT_NEAR(values[i], sum / (last - first + 1), 1e-12 * scale) << array << " at step " << last;
        }
      }
      const Index3 node{2, 1, 0};
      EXPECT_NEAR(found.at("electrons_velocity", node) * found.at("electrons_density", node) *
                      -kElementaryCharge / found.at("current_density", node),
                  1, 1e-10);
    }
  }
}

}  // namespace
}  // namespace tonks
