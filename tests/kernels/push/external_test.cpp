// Test particles in external fields, from files and with tracks.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/constants.hpp"
#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

TEST(FieldLattice, KeepsWeakGradientsAndWeakFeatures) {
  const auto intervals = [](const std::string& field, int axis) {
    return thermal_problem({16, 16}, {"fields.external_B=" + field}).fields.magnetic.lattice.points[axis] - 1;
  };
  EXPECT_EQ(intervals("[0, 0, '0.01 * (1 + x / L)']", 0), 1);
  // With n intervals, the slope of a parabola is wrong by up to 1/(2n) of its steepest slope.
  EXPECT_EQ(intervals("[0, 0, '0.01 * (1 + 1e-4 * (x / L)^2)']", 0), 512);
  EXPECT_GT(intervals("[0.01, 0, '5e-8 * exp(-(8 * y / L - 4)^2)']", 1), 100);
  EXPECT_GT(intervals("[0, 0, '0.01 * exp(-(30 * x / L)^2) + 5e-8 * exp(-(8 * y / L - 4)^2)']", 1), 100);
}

/// Particles of 1 C and 1 kg, so that a field is an acceleration or a frequency.
constexpr const char* kBox = R"([grid]
cells = [2, 3, 4]
size = [4, 4, 4]
lower = [-2, -2, -2]
[time]
step = 0.01
steps = 100
[fields]
self_consistent = false
[species.s]
charge = 1
mass = 1
file = 'start.csv'
weight = 1
[output.tracks]
)";

class External : public OnDevice {
 protected:
  fs::path run_from(const std::string& particles, const Overrides& overrides) {
    write_file(scratch() / "start.csv", "x,y,z,vx,vy,vz\n" + particles);
    return run_deck(kBox, overrides);
  }
  Table track(const std::string& particles, const Overrides& overrides) {
    return Table(run_from(particles, overrides) / "tracks/s.csv");
  }
};
TONKS_ON_BOTH_DEVICES(External);

TEST_P(External, AUniformFieldGivesAParabolaInEveryDimensionAndWithSubcycling) {
  for (const char* grid :
       {"{cells=[2], size=[4], lower=[-2]}", "{cells=[2, 3], size=[4, 4], lower=[-2, -2]}"}) {
    for (const int subcycle : {1, 10}) {
      const Table table =
          track("0.5,0,0,-1,0,3\n", {fmt::format("grid={}", grid), "fields.external_E=[3, 0, -2]",
                                     fmt::format("species.s.subcycle={}", subcycle)});
      ASSERT_EQ(table["time"].size(), 100 / subcycle + 1);
      for (std::size_t i = 0; i < table["time"].size(); ++i) {
        const double t = table["time"][i];
        ASSERT_NEAR(table["x"][i], 0.5 - t + 1.5 * t * t, 1e-5);
        ASSERT_NEAR(table["vx"][i], -1 + 3 * t, 1e-5);
        ASSERT_NEAR(table["vz"][i], 3 - 2 * t, 1e-5);
      }
    }
  }
}

TEST_P(External, AFieldOfPositionIsTakenAtTheParticle) {
  // A spring of its own along each axis.
  const Table table = track("1,-0.5,0.25,0,0,0\n", {"fields.external_E=['-x', '-4 * y', '-9 * z']"});
  EXPECT_NEAR(table["x"].back(), std::cos(1), 1e-4);
  EXPECT_NEAR(table["y"].back(), -0.5 * std::cos(2), 1e-4);
  EXPECT_NEAR(table["z"].back(), 0.25 * std::cos(3), 1e-4);
}

TEST_P(External, FieldsOfTimeAreTakenAtTheRightMoment) {
  // Half a step early or late would be 1e-2 off.
  for (const int subcycle : {1, 2}) {
    const Table table = track(
        "0,0,0,1,0,0\n", {"fields.external_E=[0, 0, '4 * cos(3 * t)']", "fields.external_B=[0, 0, '4 * t']",
                          fmt::format("species.s.subcycle={}", subcycle)});
    EXPECT_NEAR(table["vz"].back(), 4 * std::sin(3) / 3, 1e-3);
    EXPECT_NEAR(table["z"].back(), 4 * (1 - std::cos(3)) / 9, 1e-3);
    EXPECT_NEAR(table["vx"].back(), std::cos(2), 1e-3);
    EXPECT_NEAR(table["vy"].back(), -std::sin(2), 1e-3);
  }
}

TEST_P(External, ASubcycledSpeciesFeelsTheMeanOfAFastField) {
  const Table table = track("0,0,0,0,0,0\n", {"fields.external_E=['1 + 100 * cos(2 * pi * t / 0.1)', 0, 0]",
                                              "species.s.subcycle=10"});
  EXPECT_NEAR(table["vx"].back(), 1, 1e-5);
}

TEST_P(External, TheFirstFilesHoldTheVelocitiesOfTheDeck) {
  for (const std::string relativistic : {"false", "true"}) {
    const Table table =
        track("1,1,1,1e7,2e7,-3e7\n",
              {"time={step=1e-9, steps=0}", "fields.external_E=[1e15, 0, 2e15]",
               "fields.external_B=[2e8, -1e8, 3e8]", "numerics.relativistic=" + relativistic});
    EXPECT_NEAR(table["vx"][0], 1e7, 10);
    EXPECT_NEAR(table["vy"][0], 2e7, 10);
    EXPECT_NEAR(table["vz"][0], -3e7, 10);
  }
}

TEST_P(External, AConstantForceGivesHyperbolicMotion) {
  // The momentum reaches 5 mc.
  const fs::path folder =
      run_from("-1.9,0,0,0,0,0\n",
               {"numerics.relativistic=true", "time={step='0.01 / c', steps=300}",
                "fields.external_E=['5 * c^2 / 3', 0, 0]",
                "output.histograms.h={species='s', axes='energy', bins=10, range=[0, '10 * c^2 J']}"});
  const Table table(folder / "tracks/s.csv");
  const double factor = std::sqrt(26);
  EXPECT_NEAR(table["x"].back(), -1.9 + 0.6 * (factor - 1), 1e-4);
  EXPECT_NEAR(table["vx"].back() / kSpeedOfLight, 5 / factor, 1e-6);
  const Table history(folder / "history.csv");
  EXPECT_NEAR(history["s_momentum_x"].back() / kSpeedOfLight, 5, 1e-4);
  EXPECT_NEAR(history["kinetic_energy"].back() / kSpeedOfLight / kSpeedOfLight, factor - 1, 1e-4);
  EXPECT_EQ(VtkFile(folder / "histograms/h/h_000300.vti").cell_data.at("particles")[4], 1);
}

TEST_P(External, TestParticlesMakeNoFieldButHaveADensity) {
  const fs::path folder = run_from("0,-2,0,0,0,0\n0.1,0,0,0,0,0\n", {});
  const VtkFile fields(folder / "fields/fields_000100.vti");
  EXPECT_THAT(fields.point_data.at("E"), testing::Each(0));
  EXPECT_NEAR(fields.at("s_density", {1, 0, 2}), 24.0 / 64, 1e-6);
  EXPECT_THAT(Table(folder / "history.csv")["total_energy"], testing::Each(0));
}

TEST_P(External, TracksAreLinesThatBreakAtTheEdgeOfTheBox) {
  const fs::path folder =
      run_from("0,0,0,1,0,0\n0,0,0,0,0,0\n0,1.505,0,0,1,0\n", {"output.tracks={particles=[2, 0], every=10}"});
  const VtkFile tracks(folder / "tracks/s.vtp");
  EXPECT_THAT(tracks.cell_data.at("particle"), testing::ElementsAre(0, 2, 2));
  ASSERT_THAT(tracks.lines,
              testing::ElementsAre(testing::SizeIs(11), testing::SizeIs(5), testing::SizeIs(6)));
  const i64 end = tracks.lines[2].back();
  EXPECT_NEAR(tracks.points[end][1], -1.495, 1e-6);
  EXPECT_EQ(tracks.point_data.at("time")[end], 1);
  EXPECT_NEAR(tracks.point_data.at("velocity")[3 * end + 1], 1, 1e-6);
}

TEST_P(External, ATrackFollowsOneParticleThroughTheSortsOfAPlasma) {
  const fs::path folder =
      run_deck(thermal_deck({150, 70}),
               {"time.steps=300", "species.electrons.temperature=100 eV", "species.electrons.per_cell=1",
                "output.tracks.count=7", "output.particles={}"});
  const Table table(folder / "tracks/electrons.csv");
  ASSERT_EQ(table["x"].size(), 7 * 301);
  const VtkFile last(folder / "particles/electrons/electrons_000300.vtp");
  const double length = 150 * VtkFile(folder / "fields/fields_000000.vti").spacing[0];
  for (std::size_t i = 7; i < table["x"].size(); ++i) {
    const double moved =
        (table["time"][i] - table["time"][i - 7]) * (table["vx"][i] + table["vx"][i - 7]) / 2;
    ASSERT_NEAR(std::remainder(table["x"][i] - table["x"][i - 7] - moved, length), 0, 0.05 * length / 150)
        << i;
  }
  EXPECT_THAT(last.points, testing::Contains(std::array{table["x"].back(), table["y"].back(), 0.0}));
}

TEST_P(External, TheOutputFolderRunsAgainWithoutTheOriginalFile) {
  const fs::path first = run_from("0.1,0.2,0.3,1,2,3\n", {"fields.external_B=[0, 1, 2]"});
  fs::remove(scratch() / "start.csv");
  const std::string expected = contents(first / "tracks/s.csv");
  const Outcome again = run_program({beside_program("tonks"), "run", first / "deck.toml", "--output", first,
                                     "--overwrite", "--device", GetParam()},
                                    "/");
  ASSERT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(contents(first / "tracks/s.csv"), expected);
  EXPECT_EQ(contents(first / "start.csv"), "x,y,z,vx,vy,vz\n0.1,0.2,0.3,1,2,3\n");
}

}  // namespace
}  // namespace tonks
