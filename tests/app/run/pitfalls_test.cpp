// Faults that users of other particle-in-cell codes have met.
#include <fmt/format.h>

#include "core/base/constants.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/vtk_reading.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// A net charge of 1e-6·sin(2πs/L) C/m³ along one axis s, with L = 0.1 m. In the continuum:
constexpr double kSinePotential = 28.608;  // V
constexpr double kSineField = 1797.5;      // V/m
constexpr double kSineEnergy = 7.152e-7;   // J/m²

std::string sine_deck(const std::string& cells, const std::string& size, const std::string& along) {
  return fmt::format(R"(
grid = {{cells = [{}], size = [{}]}}
time = {{step = 1e-10, steps = 0}}
fields.background = 'neutralizing'
species.ions = {{particle = 'proton', density = '(2 + sin(2 * pi * ({}) / 0.1)) * 1e-6 / q_e', per_cell = 32, loading = 'quiet'}}
)",
                     cells, size, along);
}

void expect_sine(const VtkFile& fields, int along, double phase = 0) {
  for (int i = 0; i < fields.extent.count(); ++i) {
    const Index3 node = fields.extent.point(i);
    const double angle = 2 * kPi * node[along] / (fields.extent.points[along] - 1) + phase;
    ASSERT_NEAR(fields.at("potential", node), kSinePotential * std::sin(angle), 0.002 * kSinePotential);
    ASSERT_NEAR(fields.at("charge_density", node), 1e-6 * std::sin(angle), 1e-8);
    for (int axis = 0; axis < 3; ++axis) {
      // The centred difference takes (k dx)²/6 off, which is 0.17 % on 63 cells.
      ASSERT_NEAR(fields.at("E", node, axis), axis == along ? -kSineField * std::cos(angle) : 0,
                  (axis == along ? 0.003 : 1e-5) * kSineField);
    }
  }
}

class Pitfall : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Pitfall);

TEST_P(Pitfall, TheSolveLosesNoConstantOnEvenOrOddGrids) {
  for (const std::string cells : {"64", "128", "63", "65", "97"})
    expect_sine(first_fields(run_deck(sine_deck(cells, "0.1", "x"))), 0);
}

TEST_P(Pitfall, TheSineIsTheSameAlongEachAxisOfABoxWithUnequalCells) {
  expect_sine(first_fields(run_deck(sine_deck("64, 5, 6", "0.1, 0.03, 0.002", "x"))), 0);
  expect_sine(first_fields(run_deck(sine_deck("5, 65, 6", "0.03, 0.1, 0.002", "y"))), 1);
  expect_sine(first_fields(run_deck(sine_deck("5, 6, 97", "0.03, 0.002, 0.1", "z"))), 2);
}

TEST_P(Pitfall, ThePeriodicSeamHasNoFalseField) {
  expect_sine(first_fields(run_deck(sine_deck("64", "0.1", "x + 0.025"))), 0, kPi / 2);
  expect_sine(first_fields(run_deck(sine_deck("64", "0.1", "x"), {"grid.lower=[-0.025]"})), 0, -kPi / 2);
}

TEST_P(Pitfall, OneChargeOnOddGridsIsMirroredAndTransposed) {
  const auto one_charge = [&](const std::string& cells) {
    return first_fields(run_deck(sine_deck(cells, cells, "0"), {"species.ions.per_cell=1 / 462"}));
  };
  const VtkFile wide = one_charge("22, 21");
  const VtkFile tall = one_charge("21, 22");
  const double peak = wide.at("potential", {11, 10, 0});
  ASSERT_GT(peak, 0);
  for (int i = 0; i <= 22; ++i) {
    for (int j = 0; j <= 21; ++j) {
      const double potential = wide.at("potential", {i, j, 0});
      ASSERT_NEAR(wide.at("potential", {22 - i, j, 0}), potential, 1e-5 * peak);
      ASSERT_NEAR(wide.at("potential", {i, 21 - j, 0}), potential, 1e-5 * peak);
      ASSERT_NEAR(tall.at("potential", {j, i, 0}), potential, 1e-5 * peak);
    }
  }
}

TEST_P(Pitfall, DensitiesKeepNoFactorOfTheSolver) {
  const VtkFile fields =
      first_fields(run_deck(sine_deck("7, 9", "0.1, 0.3", "x"), {"species.ions.density=1e16"}));
  for (const double density : fields.point_data.at("ions_density"))
    ASSERT_NEAR(density * kElementaryCharge, 1.602177e-3, 1e-9);
  for (const double charge : fields.point_data.at("charge_density")) ASSERT_NEAR(charge, 0, 1e-9);
}

TEST_P(Pitfall, TheHistoryAndTheFieldFileAgreeOnTheEnergy) {
  const fs::path folder = run_deck(sine_deck("64", "0.1", "x"));
  EXPECT_NEAR(Table(folder / "history.csv")["field_energy"].at(0) / kSineEnergy, 1, 0.01);
  const VtkFile fields = first_fields(folder);
  double energy = 0;
  for (int i = 0; i < 64; ++i)
    energy += 0.5 * kEpsilon0 * std::pow(fields.at("E", {i, 0, 0}), 2) * fields.spacing[0];
  EXPECT_NEAR(energy / kSineEnergy, 1, 0.01);
}

TEST_P(Pitfall, APerfectLatticeOrNoParticlesGiveNoField) {
  const std::string empty =
      "grid = {cells = [12, 7], size = [0.1, 0.2]}\ntime = {step = 1e-11, steps = 30}\n";
  const std::string cold = "density = 1e16, per_cell = 4, loading = 'quiet'}";
  for (const Overrides& species :
       {Overrides{},
        {"species.e={particle = 'electron', " + cold, "species.i={particle = 'proton', " + cold}}) {
    const fs::path folder = run_deck(empty, species);
    EXPECT_EQ(Table(folder / "history.csv")["total_energy"], std::vector<double>(31, 0));
    EXPECT_EQ(VtkFile(folder / "fields/fields_000030.vti").point_data.at("E"),
              std::vector<double>(13L * 8 * 3, 0));
  }
}

TEST_P(Pitfall, NoParticleIsLostAtThePeriodicEdgeInALongRun) {
  // Each step carries the lattice of neutral particles a sixteenth of a cell, so it lands on the edge again
  // and again.
  const fs::path folder = run_deck(R"(
grid = {cells = [16], size = [0.1], lower = [-0.05]}
time = {step = 1e-9, steps = 25000}
species.up = {charge = 0, mass = 'm_p', density = 1e14, per_cell = 8, loading = 'quiet', drift = ['0.1 / 256 / 1e-9', 0, 0]}
species.down = {charge = 0, mass = 'm_p', density = 1e14, per_cell = 8, loading = 'quiet', drift = ['-(1 + 1e-7) * 0.1 / 256 / 1e-9', 0, 0]}
output = {history.every = 1000, fields.every = 4999}
)");
  for (const std::string name : {"up", "down"}) {
    EXPECT_EQ(Table(folder / "history.csv")[name + "_count"], std::vector<double>(26, 128));
    for (const SeriesEntry& entry : read_series(folder / "fields.pvd")) {
      const VtkFile fields(entry.file);
      for (const double density : fields.point_data.at(name + "_density"))
        ASSERT_NEAR(density / 1e14, 1, 1e-6);
    }
  }
}

TEST_P(Pitfall, NoDensityLeavesTheRangeOfSinglePrecision) {
  const auto oscillation = [&](double density) {
    const Table history(
        run_deck(thermal_deck({64}),
                 {fmt::format("constants.n0={}", density), "time.steps=200", "output.history.modes=[[1]]",
                  "species.electrons.temperature=0", "species.electrons.loading=quiet",
                  "species.electrons.density=n0 * (1 + 0.01 * cos(2 * pi * x / L))"}) /
        "history.csv");
    return mode_signal(history, "phi_1", 1e9 * std::sqrt(density / 1e16));
  };
  const Signal usual = oscillation(1e16);
  EXPECT_NEAR(fit_standing_wave(usual, 1, 20).frequency / (2 * kPi), 0.89787, 0.009);  // GHz
  for (const double density : {1e3, 1e30}) {
    // The box shrinks with the Debye length, so the potential stays.
    const Signal scaled = oscillation(density);
    for (std::size_t i = 0; i < usual.value.size(); ++i)
      ASSERT_LT(std::abs(scaled.value[i] - usual.value[i]), 1e-4 * std::abs(usual.value[0]));
  }
}

TEST_P(Pitfall, AnEmptySpeciesHasFilesThatOpenWithTheSameArrays) {
  const fs::path folder = run_deck(
      thermal_deck({8}), {"species.ions={particle='proton', weight=1e6}", "output.particles.every=20",
                          "output.histograms.h={species='ions', axes='x'}"});
  const VtkFile particles(read_series(folder / "particles/ions.pvd").at(1).file);
  EXPECT_TRUE(particles.points.empty());
  EXPECT_TRUE(particles.point_data.contains("velocity"));
  EXPECT_EQ(first_fields(folder).point_data.at("ions_density"), std::vector<double>(9, 0));
  EXPECT_EQ(VtkFile(folder / "histograms/h/h_000020.vti").cell_data.at("particles"),
            std::vector<double>(64, 0));
}

TEST_P(Pitfall, ANotepadDeckGivesTheSameResult) {
  std::string notepad = "\xEF\xBB\xBF";
  for (const char letter : thermal_deck({8}))
    notepad += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  EXPECT_EQ(contents(run_deck(notepad) / "history.csv"),
            contents(run_deck(thermal_deck({8})) / "history.csv"));
}

}  // namespace
}  // namespace tonks
