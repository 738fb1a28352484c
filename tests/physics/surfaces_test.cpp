// Particles at walls and objects, and from sources.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "core/constants.hpp"
#include "io/files.hpp"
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

double total(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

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
  EXPECT_EQ(nlohmann::json::parse(contents(folder / "run.json"))["particle_steps"], 41);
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

TEST_P(AtSurfaces, ASourceKeepsUpTheDriftingMaxwellianBehindIt) {
  for (const double drift : {-0.7, 0.0, 1.5}) {
    const double gauss = std::exp(-drift * drift / 2) / std::sqrt(2 * kPi);
    const double share = 0.5 * std::erfc(-drift / std::sqrt(2));
    const double flux = gauss + drift * share;
    const Table table = history(
        {fmt::format("source.a={{species='s', wall='x_high', flux=3e6, temperature='1 J', drift=[{}, 2, 0]}}",
                     -drift),
         "time.steps=1"});
    // The moments of v·exp(−(v − drift)²/2), which 60,000 particles give to 0.3 %.
    const double mean = drift + share / flux;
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
    EXPECT_EQ(total(VtkFile(histograms[k].file).cell_data.at("particles")), table["s_count"][25 * k]);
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

/// A warm plasma with one of everything, in 1D, 2D or 3D.
Overrides reactor(int dimensions) {
  Overrides overrides{
      "fields.background=none",
      "time.steps=30",
      "species.electrons.temperature=20 eV",
      "species.electrons.weight=n0 * debye^" + std::to_string(dimensions) + " / 8",
      "species.ions={charge='q_e', mass='20 * m_e', density='n0', temperature='20 eV', subcycle=3, "
      "weight='n0 * debye^" +
          std::to_string(dimensions) + " / 8'}",
      "boundary.x_low={field='conductor', potential='5 * sin(omega_p * t)', particles.electrons='thermal'}",
      "boundary.x_high={field='conductor', potential=3, capacitance='epsilon_0 * debye^" +
          std::to_string(dimensions - 2) + "'}",
      "object.probe={inside='abs(x - 0.3 * L) < 1.2 * debye" +
          std::string(dimensions > 1 ? " && y < 3 * debye" : "") + "', floating=true}",
      "object.glass={inside='abs(x - 0.7 * L) < 1.3 * debye" +
          std::string(dimensions > 1 ? " && y > 2 * debye" : "") + "', permittivity=4}",
      "source.pairs={species=['electrons', 'ions'], rate='0.05 * n0 * omega_p', temperature='5 eV'}",
      "source.gun={species='electrons', wall='x_high', flux='n0 * v_t', temperature='1 eV'}",
      "emission.a={species='electrons', emits='electrons', yield='energy / 60', elastic=0.1}",
      "emission.b={species='ions', emits='electrons', yield=0.5}"};
  if (dimensions > 2)
    overrides = overrides + Overrides{"boundary.z_low.field=symmetry", "boundary.z_high.field=symmetry"};
  return overrides;
}

TEST_P(AtSurfaces, ParticlesAndChargeBalanceExactly) {
  for (const std::vector<int>& cells : {std::vector{40}, {24, 7}, {17, 6, 4}}) {
    const int dimensions = static_cast<int>(cells.size());
    const fs::path folder =
        run_deck(thermal_deck(cells),
                 reactor(dimensions) + Overrides{"numerics.precision=double",
                                                 fmt::format("numerics.shape={}", 4 - dimensions)});
    const Table table(folder / "history.csv");
    const double weight = thermal_problem(cells, reactor(dimensions)).species[0].weight;
    for (int row = 0; row <= 30; ++row) {
      double through_wires = 0;
      for (const char* name : {"x_low_charge", "x_high_charge", "probe_charge"})
        through_wires += table[name][row];
      // Nothing else brings charge in or out.
      EXPECT_NEAR(through_wires / (kElementaryCharge * weight),
                  table["electrons_count"][0] - table["ions_count"][0], 1e-5);
      EXPECT_NEAR(table["probe_charge"][row] / (kElementaryCharge * weight), 0, 1e-9);
      for (const std::string species : {"electrons", "ions"}) {
        double real = table[species + "_created"][row];
        for (const char* surface : {"x_low", "x_high", "probe", "glass"})
          real -= table[species + "_absorbed_" + surface][row];
        EXPECT_NEAR(table[species + "_count"][0] + real / weight, table[species + "_count"][row], 1e-9);
      }
    }
    for (const char* name : {"electrons_absorbed_glass", "electrons_absorbed_probe", "ions_absorbed_x_low"})
      EXPECT_GT(table[name].back(), 0) << name;
  }
}

TEST_P(AtSurfaces, TheBitsAreTheSameForAnyThreadsTilesAndSorts) {
  std::mt19937 random(10);
  for (const Overrides& method : all_methods()) {
    const std::vector<int> cells = std::vector<std::vector<int>>{{60}, {30, 9}, {14, 6, 5}}[random() % 3];
    Overrides overrides = reactor(static_cast<int>(cells.size())) + method + Overrides{"time.steps=12"};
    if (random() % 2 == 0) overrides.emplace_back("object={}");
    if (random() % 2 == 0) overrides.emplace_back("fields.external_B=[0, 0, 0.01]");
    SCOPED_TRACE(testing::PrintToString(method) + testing::PrintToString(cells));
    const Problem problem = thermal_problem(cells, overrides);
    const auto other = open({TileShape{1 << random() % 3, static_cast<int>(random() % 2), 64, 0},
                             1 + random() % 5, static_cast<InstructionSet>(random() % 3)},
                            3);
    const FinishedRun expected(device(), problem);
    const FinishedRun found(*other, problem);
    ASSERT_EQ(found.hash(), expected.hash());
    ASSERT_EQ(found.numbers(), expected.numbers());
    ASSERT_EQ(found.simulation.particle_steps(), expected.simulation.particle_steps());
  }
}

TEST_P(AtSurfaces, OutputChangesNothingAndTheStoredDeckRunsAgain) {
  const fs::path first = run_deck(
      thermal_deck({30, 9}), reactor(2) + Overrides{"output={history.every=30, particles.every=4, tracks={}, "
                                                    "fields={every=3, average=2, moments='velocity'}}"});
  const fs::path second = run_deck(contents(first / "deck.toml"), {"output={}"});
  const auto last_row = [](const fs::path& folder) {
    const std::string text = contents(folder / "history.csv");
    return text.substr(text.rfind("\n30,"));
  };
  EXPECT_EQ(last_row(first), last_row(second));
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
