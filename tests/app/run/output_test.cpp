// What a run writes, read back as a user would.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "app/run/room.hpp"
#include "core/base/constants.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;

/// Cold electrons with a ripple of 1 % along [1, −2], in a box of 0.2 m × 0.1 m away from the origin.
const std::string kWave = R"(
[constants]
omega_p = 'sqrt(1e14 * q_e^2 / (epsilon_0 * m_e))'
[grid]
cells = [50, 96]
size = [0.2, 0.1]
lower = [-0.05, 1000.0000001]
[time]
step = '0.1 / omega_p'
steps = 25
[fields]
background = 'neutralizing'
[species.electrons]
particle = 'electron'
density = '1e14 * (1 + 0.01 * cos(2 * pi * ((x + 0.05) / 0.2 - 2 * (y - 1000.0000001) / 0.1) + 1))'
drift = [0, 0, 3e5]
per_cell = 4
loading = 'quiet'
[output.history]
every = 10
modes = [[1, -2], [1, 2]]
probes.p = [0.013, 1000.0420001]
)";
const double kOmegaP = electron_plasma_frequency(1e14);
constexpr double kKx = 2 * kPi / 0.2;
constexpr double kKy = -4 * kPi / 0.1;
constexpr double kPotential = -1e12 * kElementaryCharge / (kEpsilon0 * (kKx * kKx + kKy * kKy));
constexpr double kElectrons = 1e14 * 0.2 * 0.1;  // per metre

class Files : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Files);

TEST_P(Files, TheHistoryHasItsColumnsAndRows) {
  const Table history(run_deck(kWave) / "history.csv");
  EXPECT_THAT(history.names(),
              ElementsAre("step", "time", "field_energy", "kinetic_energy", "total_energy", "electrons_count",
                          "electrons_kinetic_energy", "electrons_momentum_x", "electrons_momentum_y",
                          "electrons_momentum_z", "phi_1_m2_re", "phi_1_m2_im", "phi_1_2_re", "phi_1_2_im",
                          "p_potential", "p_E_x", "p_E_y", "p_E_z", "electrons_number"));
  EXPECT_THAT(history["step"], ElementsAre(0, 10, 20, 25));
  EXPECT_NEAR(history["time"][3] * kOmegaP, 2.5, 1e-14);
  EXPECT_EQ(history["electrons_count"][3], 50 * 96 * 4);
  EXPECT_NEAR(history["electrons_momentum_z"][3] / (kElectrons * kElectronMass * 3e5), 1, 1e-7);
  EXPECT_EQ(history["total_energy"][2], history["field_energy"][2] + history["kinetic_energy"][2]);
}

TEST_P(Files, ModesAndProbesHaveTheirAmplitudesAndSigns) {
  const Table history(run_deck(kWave) / "history.csv");
  EXPECT_LT(std::abs(history.mode("phi_1_m2")[0] - 0.5 * kPotential * std::exp(std::complex(0.0, 1.0))),
            0.002 * std::abs(kPotential));
  EXPECT_LT(std::abs(history.mode("phi_1_2")[0]), 1e-4 * std::abs(kPotential));
  const double angle = kKx * 0.063 + kKy * 0.042 + 1;
  EXPECT_NEAR(history["p_potential"][0] / kPotential, std::cos(angle), 0.01);
  EXPECT_NEAR(history["p_E_x"][0] / (kKx * kPotential), std::sin(angle), 0.01);
  EXPECT_NEAR(history["p_E_y"][0] / (kKy * kPotential), std::sin(angle), 0.01);
  EXPECT_EQ(history["p_E_z"][0], 0);
}

TEST_P(Files, EverythingOfAStepBelongsToItsTime) {
  const fs::path folder = run_deck(kWave, {"species.electrons.drift=[0, 0, 0]", "output.particles.every=10"});
  const Table history(folder / "history.csv");
  const double energy = history["field_energy"][0];
  EXPECT_LT(history["kinetic_energy"][0], 1e-12 * energy);
  const std::vector<SeriesEntry> series = read_series(folder / "particles/electrons.pvd");
  ASSERT_EQ(series.size(), 4);
  for (std::size_t row = 1; row < 4; ++row) {
    // Half a step too early or late would be 0.04 off.
    EXPECT_NEAR(history["kinetic_energy"][row] / energy,
                std::pow(std::sin(kOmegaP * history["time"][row]), 2), 0.012);
    const std::vector<double> v = VtkFile(series[row].file).point_data.at("velocity");
    const double mean_square =
        3 * std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / static_cast<double>(v.size());
    EXPECT_NEAR(0.5 * kElectronMass * kElectrons * mean_square / history["kinetic_energy"][row], 1, 1e-6);
  }
}

TEST_P(Files, FieldsHaveTheirAxesOriginAndTimes) {
  const std::vector<SeriesEntry> series =
      read_series(run_deck(kWave, {"output.fields.every=20"}) / "fields.pvd");
  ASSERT_EQ(series.size(), 3);
  for (std::size_t i = 0; i < 3; ++i) {
    const VtkFile fields(series[i].file);
    EXPECT_NEAR(series[i].time * kOmegaP, (std::array{0.0, 2.0, 2.5}[i]), 1e-14);
    EXPECT_EQ(fields.time, series[i].time);
    EXPECT_THAT(fields.extent.points, ElementsAre(51, 97, 1));
    EXPECT_THAT(fields.origin, ElementsAre(-0.05, 1000.0000001, 0));
    EXPECT_THAT(fields.spacing, ElementsAre(0.2 / 50, 0.1 / 96, testing::Gt(0)));
    for (const Index3 node : {Index3{0, 0, 0}, {50, 96, 0}, {7, 31, 0}}) {
      const double wave =
          std::cos(kKx * node[0] * 0.004 + kKy * node[1] * 0.1 / 96 + 1) * std::cos(kOmegaP * fields.time);
      EXPECT_NEAR(fields.at("potential", node) / kPotential, wave, 0.02);
      EXPECT_NEAR(fields.at("electrons_density", node) / 1e14, 1 + 0.01 * wave, 5e-4);
    }
  }
}

TEST_P(Files, FieldsAreWrittenFirstAndLastByDefaultOrNotAtAll) {
  EXPECT_EQ(read_series(run_deck(kWave) / "fields.pvd").size(), 2);
  EXPECT_FALSE(fs::exists(run_deck(kWave, {"output.fields.enabled=false"}) / "fields.pvd"));
}

TEST_P(Files, ParticlesAreVerticesInsideTheBox) {
  const VtkFile particles(
      read_series(run_deck(kWave, {"output.particles.every=25"}) / "particles/electrons.pvd").at(1).file);
  ASSERT_EQ(particles.points.size(), 50 * 96 * 4);
  EXPECT_EQ(particles.vertices, 50 * 96 * 4);
  EXPECT_EQ(std::set(particles.points.begin(), particles.points.end()).size(), particles.points.size());
  for (const auto& point : particles.points)
    ASSERT_THAT(point, ElementsAre(DoubleNear(0.05, 0.1), DoubleNear(1000.0500001, 0.05), 0));
  EXPECT_NEAR(particles.point_data.at("velocity")[2], 3e5, 0.1);
}

TEST_P(Files, ASampleHasItsSizeAndCoversTheBox) {
  const fs::path folder =
      run_deck(kWave, {"output.particles.sample=2000", "species.electrons.per_cell=40", "time.steps=0"});
  const VtkFile particles(folder / "particles/electrons/electrons_000000.vtp");
  ASSERT_EQ(particles.points.size(), 2000);
  const auto in_corner = [](const auto& point) { return point[0] < 0.05 && point[1] < 1000.05; };
  EXPECT_NEAR(std::count_if(particles.points.begin(), particles.points.end(), in_corner), 500,
              80);  // four standard deviations
}

TEST_P(Files, HistogramsCountRealParticlesOnTheirAxes) {
  const fs::path folder = run_deck(
      kWave,
      {"time.steps=0",
       "species.ions={particle='proton', density='x > 0.05 ? 3e13 : 0', per_cell=1, drift=[0, 0, -1e5]}",
       "output.histograms.both={species=['electrons', 'ions'], axes=['x', 'vz'], bins=[2, 3], range=[[-0.05, "
       "'15 cm'], [-2e5, '400 km/s']]}",
       "output.histograms.energy={species='electrons', axes='energy', bins=4, range=[0, '0.4 eV']}"});
  const VtkFile both(folder / "histograms/both/both_000000.vti");
  EXPECT_THAT(both.extent.points, ElementsAre(3, 4, 1));
  EXPECT_THAT(both.origin, ElementsAre(-0.05, -2e5, 0));
  EXPECT_THAT(both.spacing, ElementsAre(DoubleNear(0.1, 1e-15), 2e5, 1));
  const auto half = DoubleNear(kElectrons / 2, 0.002 * kElectrons);
  EXPECT_THAT(both.cell_data.at("particles"), ElementsAre(0, DoubleNear(3e11, 1e3), 0, 0, half, half));
  EXPECT_NEAR(sum_of(both.cell_data.at("particles")) / (kElectrons + 3e11), 1, 1e-9);

  // An electron at 3e5 m/s has 0.256 eV.
  const VtkFile energy(folder / "histograms/energy/energy_000000.vti");
  EXPECT_NEAR(energy.spacing[0], 0.1, 1e-15);
  EXPECT_THAT(energy.cell_data.at("particles"), ElementsAre(0, 0, DoubleNear(kElectrons, 1e4), 0));
}

TEST_P(Files, TheRecordDescribesTheRun) {
  const auto record = record_of(run_deck(kWave));
  EXPECT_EQ(record["status"], "finished");
  EXPECT_EQ(record["version"], TONKS_VERSION);
  EXPECT_EQ(record["device"], GetParam());
  EXPECT_EQ(record["ranks"], 1);
  EXPECT_EQ(record["steps"], 25);
  EXPECT_EQ(record["particle_steps"], 25 * 50 * 96 * 4);
  EXPECT_GT(record["loop_seconds"], 0);
  EXPECT_THAT(record["state_hash"].get<std::string>(), testing::MatchesRegex("[0-9a-f]{16}"));
}

TEST_P(Files, TheEstimatesOfMemoryAndOutputAreClose) {
  const Overrides overrides{"time.steps=2", "output.particles.sample=20000",
                            "output.formats=['vtk', 'openpmd']"};
  const fs::path folder = run_deck(thermal_deck({48, 48, 48}), overrides);
  const Problem problem = thermal_problem({48, 48, 48}, overrides);
  EXPECT_NEAR(
      static_cast<double>(memory_bytes({problem, device()})) / record_of(folder)["peak_bytes"].get<double>(),
      1, 0.1);
  double written = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    written += entry.is_directory() ? 0 : static_cast<double>(entry.file_size());
  EXPECT_NEAR(output_bytes(problem) / written, 1, 0.05);
}

TEST_P(Files, ARunawayEndsTheRunAsFailedAndKeepsWhatCameBefore) {
  EXPECT_THROW(run_deck(thermal_deck({64}), {"time.step=3000 / omega_p", "numerics.allow_unstable=true",
                                             "species.electrons.temperature=0"}),
               std::runtime_error);
  const auto record = record_of(last_folder());
  EXPECT_EQ(record["status"], "failed");
  EXPECT_THAT(record["error"].get<std::string>(), testing::HasSubstr("'electrons'"));
  EXPECT_EQ(Table(scratch() / "run1.out/history.csv")["step"].at(0), 0);
  EXPECT_EQ(read_series(scratch() / "run1.out/fields.pvd").size(), 1);
}

}  // namespace
}  // namespace tonks
