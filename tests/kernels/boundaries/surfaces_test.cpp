// Particles at walls and objects, and from sources.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "core/base/constants.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// Test particles of 1 C and 1 kg between two walls, so that 1 J is the square of a thermal speed of 1 m/s.
constexpr const char* kDeck = R"([grid]
cells = [20, 16]
size = [2, 2]
lower = [-1, -1]
[time]
step = 0.01
steps = 100
[fields]
self_consistent = false
[boundary]
x_low.field = 'conductor'
x_high.field = 'conductor'
[species.s]
charge = 1
mass = 1
weight = 1
)";

class AtSurfaces : public OnDevice {
 protected:
  fs::path run_from(const std::string& particles, const Overrides& overrides, int copies = 1) {
    std::string text = "x,y,vx,vy\n";
    for (int i = 0; i < copies; ++i) text += particles;
    write_file(scratch() / "start.csv", text);
    return run_deck(kDeck, Overrides{"species.s.file=start.csv"} + overrides);
  }
  Table history(const Overrides& overrides) { return Table(run_deck(kDeck, overrides) / "history.csv"); }
};
TONKS_ON_BOTH_DEVICES(AtSurfaces);

TEST_P(AtSurfaces, AWallAbsorbsAtTheRightStepWithTheEnergyOfTheFall) {
  // From rest at the middle, at 8 m/s², it arrives after 0.5 s.
  const fs::path folder = run_from(
      "0,0,0,3\n", {"boundary.x_high.potential=-16", "time={step=0.0123, steps=60}", "output.tracks={}",
                    "output.histograms.h={species='s', surface='x_high', axes='angle', bins=90}"});
  const Table table(folder / "history.csv");
  EXPECT_EQ(table["s_count"][40], 1);
  EXPECT_EQ(table["s_count"][41], 0);
  EXPECT_EQ(table["s_absorbed_x_high"][41], 1);
  EXPECT_EQ(table["s_absorbed_charge_x_high"][60], 1);
  EXPECT_EQ(table["s_absorbed_x_low"][60], 0);
  EXPECT_NEAR(table["s_absorbed_energy_x_high"][60], 8 + 4.5, 0.01);
  EXPECT_EQ(VtkFile(folder / "histograms/h/h_000060.vti").cell_data.at("particles")[36], 1);
  EXPECT_EQ(Table(folder / "tracks/s.csv")["step"].back(), 40);
  EXPECT_EQ(record_of(folder)["particle_steps"], 41);
}

TEST_P(AtSurfaces, MirrorsFoldThePathAlsoOfAParticleThatCrossesTheBoxInAStep) {
  for (const double speed : {1.5, 730.25}) {
    const Table track(run_from(fmt::format("0,1,{},-0.25\n", speed),
                               {"boundary={x_low.field='symmetry', x_high.field='symmetry', "
                                "y_low.field='symmetry', y_high.field='symmetry'}",
                                "numerics.precision=double", "output.tracks={}"}) /
                      "tracks/s.csv");
    EXPECT_NEAR(track["x"].back(), std::abs(std::remainder(speed + 1, 4)) - 1, 1e-9);
    EXPECT_NEAR(track["y"].back(), 0.75, 1e-9);
    EXPECT_NEAR(std::abs(track["vx"].back()), speed, 1e-9);
  }
}

TEST_P(AtSurfaces, ARoundObjectReflectsAboutItsNormalAndAThinPlateStopsAFastParticle) {
  const Table track(
      run_from("-0.9,0.25,1,0\n",
               {"grid.cells=[100, 80]", "object.rod={inside='x^2 + y^2 < 0.25', particles='reflect'}",
                "output.tracks={}"}) /
      "tracks/s.csv");
  // It hits at 30° to the normal. The surface is flat within a cell, which is 3° of it.
  EXPECT_NEAR(std::atan2(track["vy"].back(), track["vx"].back()) * 180 / kPi, 120, 3);
  EXPECT_NEAR(std::hypot(track["vy"].back(), track["vx"].back()), 1, 1e-6);

  const Table table(run_from("-0.93,0.1,57,3\n0.77,0,-1,0\n", {"object.plate.inside=abs(x) < 1e-9"}) /
                    "history.csv");
  EXPECT_EQ(table["s_absorbed_plate"].back(), 2);
}

TEST_P(AtSurfaces, AThermalWallSendsBackTheFluxOfItsMaxwellian) {
  const Table table(run_from("0.999,0,10,5\n",
                             {"boundary.x_high={field='conductor', particles='thermal', temperature='4 J'}",
                              "time.steps=1"},
                             40000) /
                    "history.csv");
  // 40,000 particles give a mean to half a percent.
  EXPECT_EQ(table["s_count"][1], 40000);
  EXPECT_NEAR(table["s_momentum_x"][1] / 40000, -2 * std::sqrt(kPi / 2), 0.03);
  EXPECT_NEAR(table["s_momentum_y"][1] / 40000, 0, 0.04);
  EXPECT_NEAR(table["s_kinetic_energy"][1] / 40000, 2 * 4, 0.12);
  EXPECT_NEAR(
      table["s_absorbed_energy_x_high"][1] / (table["s_kinetic_energy"][0] - table["s_kinetic_energy"][1]), 1,
      1e-6);
}

TEST_P(AtSurfaces, SecondariesFollowTheirYield) {
  const std::string per_joule = fmt::format("{} * energy", kElementaryCharge);
  const std::vector<std::pair<std::string, double>> cases{
      {"yield=0.3", 0.3},
      {"yield='0.05 * " + per_joule + "'", 2.5},
      {"yield=2, elastic=0.25", 1.5},
      {"peak_yield=1.2, peak_energy='50 J', threshold=0", 1.2},
      {"peak_yield=1.2, peak_energy='90 J', threshold='10 J'", 1.2 * std::pow(0.5 * std::exp(0.5), 0.56)},
      {"peak_yield=1.2, peak_energy='90 J', threshold='51 J'", 0}};
  for (const auto& [law, yield] : cases) {
    const Table table(run_from("0.999,0,10,0\n",
                               {"species.e={charge=-1, mass=2, weight=0.5}", "time.steps=1",
                                "emission.a={species='s', emits='e', temperature='3 J', " + law + "}"},
                               20000) /
                      "history.csv");
    EXPECT_NEAR(table["e_created"][1] / 20000, yield, 0.025) << law;
    EXPECT_EQ(table["e_count"][1], 2 * table["e_created"][1]);
    EXPECT_NEAR(table["s_count"][1] / 20000, law.ends_with("0.25") ? 0.25 : 0, 0.012);
    EXPECT_NEAR(table["e_kinetic_energy"][1], 6 * table["e_created"][1], 0.15 * table["e_created"][1]);
  }
}

TEST_P(AtSurfaces, AFluxOfLessThanAParticleAStepIsNeitherLostNorRoundedUp) {
  for (const int subcycle : {1, 8}) {
    const Table table =
        history({"source.a={species='s', wall='x_low', flux=5, drift=[1, 0, 0]}", "time.steps=10000",
                 "output.history.every=1000", fmt::format("species.s.subcycle={}", subcycle)});
    EXPECT_EQ(table["s_created"].back(), 1000);
    EXPECT_EQ(table["s_count"].back(), 20);
    EXPECT_EQ(table["s_absorbed_x_high"].back(), 980);
  }
}

TEST_P(AtSurfaces, APulseThatEndsWithinASubcycleIsWhole) {
  const Table table = history(
      {"source.a={species='s', wall='x_low', flux='t < 0.39 ? 5000 * (y + 1) : 0', drift=[0.1, 0, 0]}",
       "species.s.subcycle=20"});
  EXPECT_EQ(table["s_emitted_x_low"].back(), 3900);
}

TEST_P(AtSurfaces, AParticleIsBornInPhaseWithItsGyration) {
  const Table table = history({"source.a={species='s', rate=25, drift=[0.01, 0, 0]}",
                               "fields.external_B=[0, 0, 30]", "time.steps=1"});
  EXPECT_NEAR(table["s_momentum_y"][1] / table["s_momentum_x"][1], 0, 0.002);
}

TEST_P(AtSurfaces, AChargeBesideAnObjectInducesItsShareWhereverTheSurfaceLies) {
  for (const double surface : {-0.8, -0.79, -0.75, -0.705}) {
    const Table table(
        run_from(fmt::format("{},0,0,0\n", surface + 0.003),
                 {"fields={}", "grid={cells=[20], size=[2], lower=[-1]}", "time={step=1e-9, steps=0}",
                  fmt::format("object.plate.inside=x < {}", surface)}) /
        "history.csv");
    EXPECT_NEAR(table["x_high_charge"][0], -0.003 / (1 - surface), 1e-5) << surface;
  }
}

TEST_P(AtSurfaces, ASourceKeepsUpTheDriftingMaxwellianBehindIt) {
  for (const double drift : {-0.7, 0.0, 1.5}) {
    const double gauss = std::exp(-drift * drift / 2) / std::sqrt(2 * kPi);
    const double charge_part = 0.5 * std::erfc(-drift / std::sqrt(2));
    const double flux = gauss + drift * charge_part;
    const Table table = history(
        {fmt::format("source.a={{species='s', wall='x_high', flux=3e6, temperature='1 J', drift=[{}, 2, 0]}}",
                     -drift),
         "time.steps=1"});
    // The moments of v·exp(−(v − drift)²/2), which 60,000 particles give to 0.3 %.
    const double mean = drift + charge_part / flux;
    EXPECT_NEAR(table["s_momentum_x"][1] / 60000, -mean, 0.012);
    EXPECT_NEAR(table["s_momentum_y"][1] / 60000, 2, 0.015);
    EXPECT_NEAR(table["s_kinetic_energy"][1] / 60000, (2 + drift * mean + 6) / 2, 0.05);
  }
}

TEST_P(AtSurfaces, ABeamIsSpreadOverTheStepAndJoinsTheParabolaOfTheField) {
  const fs::path folder =
      run_deck(kDeck, {"source.a={species='s', wall='x_low', flux='y > 0 ? 1000 : 0'}",
                       "boundary.x_high.potential=-2", "output.particles={}", "output.tracks.particles=[3]"});
  const VtkFile file(folder / "particles/s/s_000100.vtp");
  ASSERT_EQ(file.points.size(), 1000);
  std::vector<double> ages;
  for (std::size_t i = 0; i < file.points.size(); ++i) {
    ages.push_back(file.point_data.at("velocity")[3 * i]);
    ASSERT_NEAR(file.points[i][0], -1 + ages.back() * ages.back() / 2, 1e-5);
    ASSERT_GE(file.points[i][1], 0);
  }
  std::sort(ages.begin(), ages.end());
  for (int k = 0; k < 1000; ++k) ASSERT_NEAR(ages[k], (k + 0.5) / 1000, 1e-5);
  EXPECT_NEAR(Table(folder / "tracks/s.csv")["vx"].back(), 1 - 0.0035, 1e-5);
}

TEST_P(AtSurfaces, AnObjectEmitsItsFluxAlongItsNormal) {
  const fs::path folder = run_deck(kDeck, {"grid.cells=[60, 50]", "object.rod.inside=x^2 + y^2 < 0.25",
                                           "source.a={species='s', wall='rod', flux=2e5, temperature='1 J'}",
                                           "time.steps=1", "output.particles={}"});
  EXPECT_NEAR(Table(folder / "history.csv")["s_created"][1] / (2e3 * kPi), 1, 0.01);
  const VtkFile file(folder / "particles/s/s_000001.vtp");
  double outward = 0;
  for (std::size_t i = 0; i < file.points.size(); ++i) {
    const auto& [x, y, z] = file.points[i];
    ASSERT_NEAR(std::hypot(x, y), 0.52, 0.025);
    outward += (x * file.point_data.at("velocity")[3 * i] + y * file.point_data.at("velocity")[3 * i + 1]) /
               std::hypot(x, y);
  }
  EXPECT_NEAR(outward / (2e3 * kPi), std::sqrt(kPi / 2), 0.04);
}

TEST_P(AtSurfaces, AVolumeSourceMakesNeutralPairsByItsFormula) {
  const fs::path folder =
      run_deck(kDeck, {"species.e={charge=-1, mass=1, weight=1}", "boundary={}",
                       "source.a={species=['s', 'e'], rate='2e4 * t * (x > 0.5)', drift.e=[0, 0, 3]}"});
  const Table table(folder / "history.csv");
  EXPECT_EQ(table["s_count"][50], 2500);
  EXPECT_EQ(table["e_count"][100], 10000);
  EXPECT_NEAR(table["e_momentum_z"][100], 30000, 0.01);
  EXPECT_EQ(table["s_momentum_z"][100], 0);
  const VtkFile fields(folder / "fields/fields_000100.vti");
  EXPECT_THAT(fields.point_data.at("charge_density"), testing::Each(testing::DoubleNear(0, 1e-6)));
  EXPECT_EQ(fields.at("s_density", {10, 3, 0}), 0);
  EXPECT_NEAR(fields.at("s_density", {17, 3, 0}), 1e4, 2500);
}

TEST_P(AtSurfaces, ASpeciesGrowsFromNothingAndFallsToNothingAndEveryFileOpens) {
  const fs::path folder = run_deck(
      kDeck, {"grid.cells=[200, 90]",
              "source.a={species='s', wall='x_low', flux='t < 0.2 ? 5e5 : 0', drift=[4, 0, 0]}",
              "output.particles={every=25, sample=100}", "output.fields={every=25, moments='temperature'}",
              "output.histograms.h={species='s', axes='x', every=25}"});
  const Table table(folder / "history.csv");
  EXPECT_EQ(table["s_count"][25], 200000);
  EXPECT_EQ(table["s_count"][100], 0);
  EXPECT_EQ(table["s_absorbed_x_high"][100], 200000);
  const auto histograms = read_series(folder / "histograms/h.pvd");
  const auto particles = read_series(folder / "particles/s.pvd");
  for (int k = 0; k < 5; ++k) {
    EXPECT_EQ(sum_of(VtkFile(histograms[k].file).cell_data.at("particles")), table["s_count"][25 * k]);
    EXPECT_EQ(VtkFile(particles[k].file).point_data.at("velocity").size(),
              3 * std::min(table["s_count"][25 * k], 100.0));
  }
}

TEST_P(AtSurfaces, OutgrowingASpeciesOrAFormulaThatGoesBadEndsTheRunWithTheCause) {
  EXPECT_THAT(
      [&] {
        history({"source.a={species='s', wall='x_low', flux='abs(t - 5.555) < 1e-4 ? 1e13 : 0'}",
                 "time.steps=100000"});
      },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("'s' cannot grow any further")));
  EXPECT_THAT(
      [&] {
        history({"source.a={species='s', wall='x_low', flux='abs(t - 5.555) < 1e-4 ? -1 : 1'}",
                 "time.steps=100000"});
      },
      testing::ThrowsMessage<std::runtime_error>(
          testing::HasSubstr("at step 555 the formula of source.a is negative")));
}

TEST_P(AtSurfaces, ASymmetryPlaneStandsForTheMirrorImage) {
  for (const Overrides& method : all_methods()) {
    const Overrides common =
        method + Overrides{"fields={}", "species.s={charge=1e-12, mass=1e-12, weight=1, file='start.csv'}"};
    const Table whole(run_from("0.03,0.2,-0.3,0\n-0.03,0.2,0.3,0\n0.12,0,-1,0.1\n-0.12,0,1,0.1\n", common) /
                      "history.csv");
    const Table half(run_from("0.03,0.2,-0.3,0\n0.12,0,-1,0.1\n",
                              common + Overrides{"grid={cells=[10, 16], size=[1, 2], lower=[0, -1]}",
                                                 "boundary.x_low.field=symmetry"}) /
                     "history.csv");
    EXPECT_NEAR(2 * half["kinetic_energy"].back() / whole["kinetic_energy"].back(), 1, 1e-4)
        << testing::PrintToString(method);
    EXPECT_NEAR(2 * half["field_energy"].back() / whole["field_energy"].back(), 1, 1e-4);
  }
}

}  // namespace
}  // namespace tonks
