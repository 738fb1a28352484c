// A run that starts from another run.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "io/output/vtk_images.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/study_decks.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

std::map<fs::path, std::string> all_files(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    files[entry] = entry.is_regular_file() ? contents(entry) : "";
  return files;
}

class WarmStart : public OnDevice {
 protected:
  static Overrides from(const fs::path& folder) { return {"start.from=" + folder.string()}; }
};
TONKS_ON_BOTH_DEVICES(WarmStart);

TEST_P(WarmStart, ContinuesACircuitInTheMiddleOfAPeriodAtAnotherStep) {
  const Overrides circuit{"boundary.x_low.inductance=1e-6", "boundary.x_low.capacitance=2 * C0",
                          "boundary.x_low.capacitor_voltage=-30", "time.step=1 / (1000 * f)",
                          "output={checkpoint={}, history.every=10}"};
  const Table whole(run_deck(kGapDeck, circuit + Overrides{"time.end=2 / f"}) / "history.csv");
  const fs::path first = run_deck(kGapDeck, circuit + Overrides{"time.end=0.37 / f"});
  const fs::path second =
      run_deck(kGapDeck, circuit + from(first) + Overrides{"time.end=0.43 / f", "time.step=1 / (2000 * f)"});
  const Table third(
      run_deck(kGapDeck, circuit + from(second) + Overrides{"time.end=1.2 / f", "grid.cells=[9]"}) /
      "history.csv");
  // Each start takes one step of the first order.
  for (std::size_t row = 0; row <= 120; ++row)
    EXPECT_NEAR(third["x_low_potential"][row], whole["x_low_potential"][80 + row], 0.05);
}

TEST_P(WarmStart, ACapacitorVoltageIsTheBiasOfALargeCapacitor) {
  const fs::path folder = run_deck(kGapDeck, {"boundary.x_low={field='conductor', potential='V * sin(2 * pi "
                                              "* f * t)', capacitance='99 * C0', capacitor_voltage=-30}"});
  EXPECT_NEAR(mean_in(folder, "x_low_bias"), -30 * 0.99, 1e-9);
}

TEST_P(WarmStart, KeepsTheChargeOfEachRegionAtAnyWeightAndLeavesItsSourceAlone) {
  const Overrides plasma{"species.electrons.density=n0 * (1 + 0.5 * sin(2 * pi * x / L))",
                         "species.electrons.per_cell=200", "output.checkpoint={}", "time.steps=5"};
  const fs::path first = run_deck(thermal_deck({32}), plasma);
  const auto files = all_files(first);
  const std::vector<double> potential = read_image_array(first / "fields/fields_000005.vti", "potential");
  const Table before(first / "history.csv");
  for (const double per_cell : {60, 200, 730}) {
    const fs::path second =
        run_deck(thermal_deck({32}),
                 plasma + from(first) + Overrides{"species.electrons.per_cell=" + std::to_string(per_cell)});
    const Table after(second / "history.csv");
    EXPECT_NEAR(after["electrons_count"][0], 32 * per_cell, 1);
    // Thinning draws a sample of the energies, with a standard error of 1.6 %.
    EXPECT_NEAR(after["kinetic_energy"][0] / before["kinetic_energy"].back(), 1,
                per_cell < 200 ? 0.05 : 0.01);
    // Independent random choices would give errors of 1 V for the thinned particles.
    EXPECT_THAT(read_image_array(second / "fields/fields_000000.vti", "potential"),
                testing::Pointwise(testing::DoubleNear(0.05), potential));
  }
  EXPECT_TRUE(all_files(first) == files);
}

TEST_P(WarmStart, ConvertsBetweenEqualAndRadialWeights) {
  const Overrides round{"grid.geometry=cylindrical",
                        "boundary.r_high={field='conductor', particles='reflect'}",
                        "species.electrons.per_cell=500", "output.checkpoint={}", "time.steps=1"};
  fs::path last = run_deck(thermal_deck({16}), round + Overrides{"species.electrons.weighting=equal"});
  const double number = Table(last / "history.csv")["electrons_number"].back();
  for (const char* weighting : {"species.electrons.weighting=radial", "species.electrons.weighting=equal"}) {
    last = run_deck(thermal_deck({16}), round + from(last) + Overrides{weighting});
    const Table history(last / "history.csv");
    EXPECT_NEAR(history["electrons_number"][0], number, 1e-3 * number);
    EXPECT_NEAR(history["electrons_count"][0], 8000, 400);
  }
}

TEST_P(WarmStart, CarriesSurfaceChargeToAnotherGridWhereverTheSurfaceIsInItsCell) {
  // All electrons end on the slab. With εr = 4, the surface has the potential σ/(ε0·(4/d + 1/(L − d))).
  const std::string deck = R"(grid = {cells = [20, 6], size = [0.02, 0.006]}
time = {step = 1e-10, steps = 150}
boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}
species.electrons = {particle = 'electron', density = 'x > 0.008 && x < 0.012 ? 1e12 : 0', drift = [-2e6, 0, 0], weight = 2e3, loading = 'quiet'}
output = {checkpoint = {}, history.probes = {a = [0.012, 0.001], b = [0.012, 0.0035]}})";
  for (const double depth : {0.00502, 0.0055, 0.00598}) {
    const Overrides slab{fmt::format("object.slab={{inside='x < {}', permittivity=4}}", depth)};
    const fs::path first = run_deck(deck, slab);
    const double expected =
        -kElementaryCharge * 4e9 / (kEpsilon0 * (4 / depth + 1 / (0.02 - depth))) * 0.008 / (0.02 - depth);
    for (const char* cells : {"grid.cells=[20, 6]", "grid.cells=[50, 15]", "grid.cells=[13, 4]"}) {
      const fs::path second = run_deck(deck, slab + from(first) + Overrides{cells, "time.steps=0"});
      const Table history(second / "history.csv");
      EXPECT_EQ(history["electrons_count"][0], 0);
      for (const char* probe : {"a_potential", "b_potential"})
        EXPECT_NEAR(history[probe][0], expected, -0.01 * expected) << depth << cells;
      EXPECT_THAT(warnings_of(second), testing::AllOf(testing::Not(HasSubstr("surface charge")),
                                                      HasSubstr("no particle of 'electrons' left")));
    }
  }
}

TEST_P(WarmStart, CarriesAnEvolvingGasAndNamesWhatItCannotCarry) {
  const Overrides walls{"boundary={x_low.field='conductor', x_high.field='conductor'}",
                        "output.checkpoint={}"};
  const std::string gas = "gas.meta={mass='40 amu', temperature='300 K', diffusion=1e-3, density=";
  const fs::path first =
      run_deck(thermal_deck({16}),
               walls + Overrides{gas + "'1e17 * sin(pi * x / L)^2'}", "boundary.x_low.capacitance=1e-9",
                                 "species.dust={charge=0, mass=1e-20, density=1e9, per_cell=1}"});
  const Table same(
      run_deck(thermal_deck({16}), walls + from(first) + Overrides{gas + "0}", "grid.cells=[40]"}) /
      "history.csv");
  EXPECT_NEAR(same["meta_number"][0] / Table(first / "history.csv")["meta_number"].back(), 1, 1e-3);
  const fs::path other = run_deck(
      thermal_deck({16}), walls + from(first) +
                              Overrides{"object.plate={inside='x < L / 4'}", "grid.size=['1.1 * L']",
                                        "species.ions={particle='proton', density='n0', per_cell=5}"});
  EXPECT_THAT(warnings_of(other),
              AllOf(HasSubstr("no species 'dust'"), HasSubstr("no species 'ions'"),
                    HasSubstr("no evolving gas 'meta'"), HasSubstr("'x_low' no longer has a capacitor"),
                    HasSubstr("in an object"), HasSubstr("starts empty")));
}

TEST_P(WarmStart, UsesTheInitialValuesThatTheDeckHasChanged) {
  const auto deck = [](int voltage, int pressure) {
    return Overrides{
        fmt::format("boundary.x_low={{field='conductor', capacitance='99 * C0', capacitor_voltage={}}}",
                    voltage),
        fmt::format("gas.argon={{mass='40 amu', temperature='300 K', diffusion=1, pressure={}}}", pressure),
        "output.checkpoint={}"};
  };
  const fs::path first = run_deck(kGapDeck, deck(-10, 2));
  const fs::path second = run_deck(kGapDeck, deck(-50, 10) + from(first));
  EXPECT_NEAR(mean_in(second, "x_low_bias"), -50, 1);
  EXPECT_NEAR(
      Table(second / "history.csv")["argon_number"][0] / Table(first / "history.csv")["argon_number"].back(),
      5, 1e-6);
}

// tests/fixtures/format_2_study has a start.cbor, a control, and a checkpoint within its settled averages.
TEST_P(WarmStart, AStoredStudyGoesOn) {
  const fs::path folder = scratch() / "stored";
  fs::copy(beside_program("fixtures") / "format_2_study", folder, fs::copy_options::recursive);
  const Outcome outcome = Shell()({"run", folder / "deck.toml", "--output", folder, "--resume", "--device",
                                   GetParam(), "--set", "time.until.then=30"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json cycles = record_of(folder)["cycles"];
  EXPECT_EQ(cycles["first"], record_of(beside_program("fixtures") / "format_2_study")["cycles"]["first"]);
  EXPECT_EQ(Table(folder / "cycles.csv")["cycle"].size(), cycles["settled_after"].get<int>() + 30);
  EXPECT_NEAR(mean_in(folder, "x_low_rms_potential"), 60, 0.6);
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("lacks")));
}

TEST_P(WarmStart, ResumesWithItsBitsAndWithoutItsSource) {
  const fs::path first = run_deck(busy_deck(2));
  const fs::path whole = run_deck(busy_deck(2), from(first));
  const fs::path broken = run_deck(busy_deck(2), from(first));
  as_if_killed(broken);
  ASSERT_TRUE(resume(broken, from(first)));
  EXPECT_TRUE(same_results(whole, broken));
  fs::remove_all(first);
  as_if_killed(broken);
  EXPECT_EQ(
      Shell()({"run", broken / "deck.toml", "--output", broken, "--resume", "--device", GetParam()}).status,
      0);
  EXPECT_TRUE(same_results(whole, broken));
}

TEST_P(WarmStart, ReadsTheStoredFormats) {
  for (const char* name : {"format_1_single", "format_2_double"}) {
    const fs::path stored = beside_program("fixtures") / name;
    const Table history(run_deck(contents(stored / "deck.toml"), from(stored)) / "history.csv");
    EXPECT_NEAR(history["electrons_count"][0] / Table(stored / "history.csv")["electrons_count"].back(), 1,
                0.05);
  }
}

TEST(StartFrom, NamesTheCauseOfEachMistakeAndLosesNothing) {
  const Shell tonks;
  ASSERT_EQ(tonks({"run", "plasma.toml", "--output", "bare"}).status, 0);
  ASSERT_EQ(tonks({"run", "plasma.toml", "--output", "first", "--set", "output.checkpoint={}"}).status, 0);
  ASSERT_EQ(tonks({"run", "plasma.toml", "--output", "second", "--set", "start.from=first"}).status, 0);
  const auto files = all_files(tonks.path() / "first");
  std::string state = contents(tonks.path() / "second/start.cbor");
  write_file(tonks.path() / "short.cbor", state.substr(0, 999));
  state[999] ^= 1;
  write_file(tonks.path() / "damaged.cbor", state);
  for (const auto& [place, cause] :
       std::map<std::string, std::string>{{"absent", "no folder 'absent'"},
                                          {"bare", "[output.checkpoint]"},
                                          {"plasma.toml", "not a whole start.cbor"},
                                          {"short.cbor", "not a whole start.cbor"},
                                          {"damaged.cbor", "damaged"}})
    tonks.expect_refused({"check", "plasma.toml", "--set", "start.from=" + place}, cause);
  tonks.expect_refused(
      {"run", "plasma.toml", "--set", "start.from=./first/", "--output", "first", "--overwrite"},
      "own output folder");
  tonks.expect_refused(
      {"check", "plasma.toml", "--set", "start.from=first", "--set", "grid={cells=[4, 4], size=['L', 'L']}"},
      "in 1D");
  EXPECT_TRUE(all_files(tonks.path() / "first") == files);
}

}  // namespace
}  // namespace tonks
