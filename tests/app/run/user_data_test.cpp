// Runs that take tables, shapes and particles from files, and runs that feed each other.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "app/verify/sample_files.hpp"
#include "io/output/vtk_images.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/data_files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class UserData : public OnDevice {
 protected:
  void add(const std::string& name, const std::string& text) { write_file(scratch() / name, text); }
};
TONKS_ON_BOTH_DEVICES(UserData);

TEST_P(UserData, ALinearTableServesWhereverItsFormulaDoes) {
  add("line.csv", "x (m),f (1)\n-1,-1\n0.3,0.3\n0.31,0.31\n100,100\n");
  const auto history = [&](const std::string& f) {
    const auto with = [&](const std::string& text) { return fmt::format(fmt::runtime(text), f); };
    return Table(
        run_deck(
            thermal_deck({12, 9}),
            {"table.line={file='line.csv', of='x'}", "numerics.precision=double",
             with("boundary.x_low={{field='conductor', potential='9 * {0}(y / L) * {0}(omega_p * t)'}}"),
             "boundary.x_high.field=conductor", with("species.electrons.density=n0 * {0}(0.5 + x / L)"),
             with("species.electrons.temperature=20 * {0}(1 + y / L) eV"),
             with("fields.external_B=[0, 0, '0.01 * {0}(x / L + omega_p * t)']"),
             with("object.o.inside={0}(x / L) + {0}(y / L) > 1.73"),
             with("source.s={{species='electrons', rate='0.1 * n0 * omega_p * {0}(x / L)', drift=['v_t * "
                  "{0}(omega_p * t)', 0, 0]}}"),
             with("emission.e={{species='electrons', emits='electrons', yield='{0}(min(energy / 50, 1))'}}"),
             with("gas.g={{mass='40 amu', temperature='300 K', pressure='50 * {0}(x / L)'}}"),
             with("collisions.c={{species='electrons', gas='g', process.p={{kind='elastic', formula='1e-19 * "
                  "{0}(min(energy, 2))'}}}}")}) /
        "history.csv");
  };
  const Table found = history("line.f");
  const Table expected = history("");
  for (const char* column :
       {"total_energy", "electrons_created", "electrons_momentum_y", "c_elastic", "o_charge", "x_low_charge"})
    EXPECT_NEAR(found[column].back() / expected[column].back(), 1, 1e-6) << column;
}

TEST_P(UserData, AnImpactBeyondTheTableOfAYieldEndsTheRun) {
  add("yield.csv", "energy (keV),gamma (1)\n0,0\n0.01,1\n");
  const Overrides overrides{
      "boundary={x_low.field='conductor', x_high.field='conductor'}",
      "table.measured={file='yield.csv', of='energy'}",
      "emission.e={species='electrons', emits='electrons', yield='measured.gamma(energy)'}",
      "species.electrons.temperature=30 eV"};
  EXPECT_THAT([&] { run_deck(thermal_deck({20}), overrides); },
              testing::ThrowsMessage<std::runtime_error>(testing::AllOf(
                  HasSubstr("measured.gamma is needed at energy = 0.0"), HasSubstr("0 to 0.01 keV"))));
  const Table history(run_deck(thermal_deck({20}), overrides + Overrides{"table.measured.outside=hold"}) /
                      "history.csv");
  EXPECT_GT(history["electrons_created"].back(), 0);
}

TEST_P(UserData, ARunKeepsItsTablesAndAResumeNoticesAChange) {
  add("wave.csv", "time (ns),U (V)\n0,0\n5,5\n");
  const Overrides overrides{"table.wave={file='wave.csv', of='time'}", "boundary.x_low.potential=wave.U(t)",
                            "output.checkpoint.every=5"};
  const fs::path folder = run_deck(empty_box(1), overrides);
  EXPECT_EQ(contents(folder / "wave.csv"), contents(scratch() / "wave.csv"));
  EXPECT_THAT(usage_error_of([&] { resume(folder, overrides + Overrides{"time.steps=51"}); }),
              HasSubstr("has only time = 0 to 5 ns"));
  ASSERT_TRUE(resume(folder, overrides + Overrides{"time.steps=50"}));
  EXPECT_NEAR(Table(folder / "history.csv")["x_low_potential"].back(), 5, 1e-5);
  add("wave.csv", "time (ns),U (V)\n0,0\n6,5\n");
  EXPECT_THAT(usage_error_of([&] { resume(folder, overrides + Overrides{"time.steps=60"}); }),
              HasSubstr("table.wave.file"));
}

TEST_P(UserData, TheFieldsOfARunAreATableForAnother) {
  for (const bool round : {false, true}) {
    const Overrides grid =
        round ? Overrides{"grid.geometry=cylindrical", "boundary.r_high.field=conductor"} : Overrides{};
    const fs::path first =
        run_deck(thermal_deck({7, 5}), grid + Overrides{"output.formats=['vtk', 'openpmd']"});
    const std::vector<double> field = read_image_array(first / "fields/fields_000020.vti", "E");
    const std::string column = round ? "E_z" : "E_y";
    const std::string axes = round ? "'z', 'r'" : "'y', 'x'";
    const std::string units = fmt::format("columns=['{} m', '{} m', '{} V/m']", axes[1], axes[6], column);
    for (const auto& [file, keys] :
         {std::pair<std::string, std::string>{"fields/fields_000020.vti", ", " + units},
          {"openpmd/openpmd_000020.h5", ""}}) {
      const Problem problem = thermal_problem(
          {7, 5},
          grid + Overrides{
                     fmt::format("table.old={{file='{}', of=[{}]{}}}", (first / file).string(), axes, keys),
                     fmt::format("fields.external_E=['old.{}({}, {})', 0, 0]", column, axes[1], axes[6])});
      const double expected = field[3 * (2 * 8 + 3) + (round ? 2 : 1)];
      EXPECT_NEAR(
          problem.fields.electric.formulas[0]({3 * problem.grid.spacing(0), 2 * problem.grid.spacing(1)}) /
              expected,
          1, 1e-6)
          << file;
    }
  }
}

TEST_P(UserData, NoParticleIsLoadedInsideAPartFromCad) {
  add("part.stl", binary_stl(box_triangles({2.2, 3.3, 0}, {7.1, 6.01, 1})));
  const Table history(run_deck(empty_box(2, 64), {"object.o={file='part.stl', scale='1 mm'}",
                                                  "species.n={charge=0, mass=1e-26, density=1e10, "
                                                  "per_cell=4, weighting='density', loading='quiet'}"}) /
                      "history.csv");
  EXPECT_NEAR(history["n_number"][0], 1e4 * (100 - 4.9 * 2.71), 3000);
}

TEST_P(UserData, ParticlesThatAreWrittenAndReadHaveTheSameMoments) {
  const std::vector<std::pair<std::vector<int>, Overrides>> decks{
      {{9}, {}},
      {{5, 6, 4},
       {"numerics.relativistic=true", "species.electrons.drift=['0.6 * c', 0, '0.5 * c']",
        "time.step=1e-14"}},
      {{6, 7}, {"species.electrons.weighting=density", "species.electrons.density=n0 * (0.1 + x / L)"}},
      {{6, 7},
       {"grid.geometry=cylindrical", "boundary.r_high.field=conductor",
        "species.electrons.drift=[1e5, 2e5, 3e5]"}},
      {{9},
       {"grid.geometry=spherical", "boundary.r_high.field=conductor",
        "species.electrons.drift=[1e5, 2e5, 3e5]"}}};
  for (const auto& [cells, own] : decks) {
    const Overrides overrides =
        own + Overrides{"numerics.precision=double", "fields={}"} + Overrides{"fields.self_consistent=false"};
    const fs::path first =
        run_deck(thermal_deck(cells), overrides + Overrides{"output={formats=['openpmd'], particles={}}"});
    const Table written(first / "history.csv");
    const Table read(run_deck(thermal_deck(cells),
                              overrides + Overrides{"species.electrons={particle='electron', file='" +
                                                    (first / "openpmd/openpmd_000020.h5").string() + "'}"}) /
                     "history.csv");
    for (const std::string& column : written.names()) {
      if (!column.starts_with("electrons_momentum") && column != "electrons_number" &&
          column != "kinetic_energy")
        continue;
      // A weight is stored to 2⁻²⁸ of the mean weight.
      EXPECT_NEAR(read[column].front() / written[column].back(), 1, 1e-7)
          << column << testing::PrintToString(own);
    }
    const std::string file = "species.electrons={particle='electron', file='" +
                             (first / "openpmd/openpmd_000020.h5").string() + "'}";
    const std::vector<int> other_cells(cells.size() == 3 ? 2 : 3, 6);
    EXPECT_THAT(usage_error_of([&] { thermal_problem(other_cells, {file}); }),
                HasSubstr("their weights do not fit this grid"));
  }
}

TEST_P(UserData, ABunchOfABeamCodeEntersThroughAWallAtItsOwnTimes) try {
  const std::string deck =
      "grid = {geometry = 'cylindrical', cells = [8, 16], size = [0.05, 0.1]}\ntime = {step = 2e-12, steps = "
      "60}\n"
      "numerics.relativistic = true\nspecies.beam.particle = 'electron'\n"
      "boundary = {r_high.field = 'conductor', z_low.field = 'conductor', z_high.field = 'conductor'}\n";
  const std::string file = "file='" + data_file("user_files/astra_particles.h5").string() + "', iteration=0";
  const Table history(
      run_deck(deck, {"source.gun={species='beam', wall='z_low', delay='-2.02 ns', " + file + "}"}) /
      "history.csv");
  // The file states its live charge, and its reference momentum of 872.11 keV/c.
  EXPECT_NEAR(history["beam_emitted_z_low"].back() * kElementaryCharge, 9.92992e-11, 1e-17);
  EXPECT_NEAR(history["beam_momentum_z"].back() * kSpeedOfLight / 9.92992e-11, 872110, 2000);
  EXPECT_EQ(history["beam_count"][10], 0);
  // The bunch has an rms length of 2.25 mm, which is 8.7 ps. So 68 % of it enter within 9 steps.
  EXPECT_NEAR(history["beam_count"][36] - history["beam_count"][27], 0.65 * 992, 100);
  EXPECT_THAT(usage_error_of([&] { run_deck(deck, {"species.beam={particle='proton', " + file + "}"}); }),
              HasSubstr("its particles have -1.6022e-19 C"));
} catch (const MissingData& lack) {
  GTEST_SKIP() << lack.what();
}

/// Free particles cross two boxes in the time in which they cross one box of twice the length.
TEST_P(UserData, TheImpactsOfOneRunContinueInTheNext) {
  for (const char* weighting : {"equal", "density"}) {
    const Overrides common{"time.steps=300", "numerics.precision=double",
                           "output.impacts.out={species='n', surface='x_high'}"};
    const Overrides start{
        fmt::format("species.n={{charge=0, mass=1e-30, density='x < 0.005 ? 1e9 * (1 + 900 * y) : 0', "
                    "per_cell=4, weighting='{}', subcycle=3, drift=['1.5e6 + 5e7 * y', 2e5, 1]}}",
                    weighting)};
    const fs::path first = run_deck(empty_box(2), common + start);
    const Table left(first / "impacts/out.csv");
    const Table history(first / "history.csv");
    ASSERT_EQ(left["time"].size(), history["n_count"][0]);
    EXPECT_NEAR(sum_of(left["weight"]) / history["n_absorbed_x_high"].back(), 1, 1e-12);
    EXPECT_TRUE(std::ranges::is_sorted(left["time"]));

    const Table right(
        run_deck(empty_box(2), common + Overrides{"species.n={charge=0, mass=1e-30, subcycle=2}",
                                                  "source.s={species='n', wall='x_low', file='" +
                                                      (first / "impacts/out.csv").string() + "'}"}) /
        "impacts/out.csv");
    std::vector<double> expected;
    for (std::size_t i = 0; i < left["time"].size(); ++i)
      expected.push_back(left["time"][i] + 0.01 / left["vx"][i]);
    std::ranges::sort(expected);
    EXPECT_THAT(right["time"], testing::Pointwise(testing::DoubleNear(1e-18), expected));
    EXPECT_NEAR(sum_of(right["weight"]) / sum_of(left["weight"]), 1, 1e-8);
    EXPECT_NEAR(sum_of(right["vy"]) / sum_of(left["vy"]), 1, 1e-12);
  }
}

/// The arrays grow while impacts wait on the device.
TEST_P(UserData, AListOfImpactsMissesNoneInAPlasmaThatGrows) {
  const fs::path folder = run_deck(
      empty_box(1), {"time.steps=100", "time.step=4e-10", "species.n={charge=0, mass=1e-30, weight=1}",
                     "output.impacts.out={species='n', surface='x_high'}",
                     "source.s={species='n', rate='1e24 * t', drift=[3e6, 0, 0]}"});
  EXPECT_EQ(Table(folder / "impacts/out.csv")["time"].size(),
            Table(folder / "history.csv")["n_absorbed_x_high"].back());
}

TEST_P(UserData, TheSlowestElectronsOfASheathCanBeInjectedAgain) {
  const Overrides walls{"boundary={x_low.field='conductor', x_high.field='conductor'}", "time.steps=300"};
  const fs::path list =
      run_deck(thermal_deck({20}),
               walls + Overrides{"species.electrons.per_cell=10000",
                                 "output.impacts.out={species='electrons', surface='x_high'}"}) /
      "impacts/out.csv";
  const Table history(
      run_deck(thermal_deck({20}),
               walls + Overrides{"source.s={species='electrons', wall='x_low', file='" + list.string() + "'}",
                                 "species.electrons={particle='electron'}", "fields={}"}) /
      "history.csv");
  EXPECT_NEAR(history["electrons_emitted_x_low"].back() / sum_of(Table(list)["weight"]), 1, 1e-9);
}

TEST(ListedSource, TwoParticlesOnOneLineEnterAtOnePlace) {
  const DeckFolder folder;
  folder.add("list.csv", "time,x,y,vx,vy\n1e-9,7.001,0.006,2e6,2e6\n1e-9,6.999,0.004,2e6,2e6\n");
  const Problem problem = folder
                              .parse(empty_box(2), {"species.n={charge=0, mass=1e-30, weight=1}",
                                                    "source.s={species='n', file='list.csv', wall='x_low'}"})
                              .problem;
  for (const int k : {0, 1}) {
    EXPECT_NEAR(problem.sources[0].listed[k].phase[1], 0.005, 1e-12);
    EXPECT_NEAR(problem.sources[0].listed[k].time, (0.5 + k) * 1e-9, 1e-18);
  }
}

TEST(ListedSource, ASlipIsRefusedWithItsFix) {
  const DeckFolder folder;
  const auto refusal = [&](const std::string& text, const std::string& keys = "") {
    folder.add("list.csv", text);
    return folder.error(empty_box(1), {"species.n={charge=0, mass=1e-30, weight=1}",
                                       "source.s={species='n', file='list.csv'" + keys + "}"});
  };
  EXPECT_EQ(refusal("time (s),x (m),vx (m/s)\n1e-10,0.001,5\n"), "accepted");
  EXPECT_THAT(refusal("x,vx\n0.001,5\n"), HasSubstr("needs the column 'time'"));
  EXPECT_THAT(refusal("time (ns),x\n1,0.001\n"), HasSubstr("The units must be m, m/s and s"));
  EXPECT_THAT(refusal("time,x\n-1e-9,0.001\n"), HasSubstr("'delay'"));
  EXPECT_THAT(refusal("time,x\n0,0.02\n"), HasSubstr("x = 0.02 m is outside the box"));
  EXPECT_THAT(refusal("time,vx\n0,5\n", ", wall='x_high'"), HasSubstr("cannot enter at x_high"));
  EXPECT_THAT(refusal("time,x,weight\n0,0.001,1e9\n"), HasSubstr("a weight like that of the file"));
  EXPECT_THAT(refusal("time,x\n0,0.001\n", ", temperature='1 eV'"), HasSubstr("no effect"));
}

TEST(UserDataDeck, ATableOfTheEnergyRepeatsWithItsPeriod) {
  const DeckFolder folder;
  folder.add("saw.csv", "energy (keV),s (1)\n0,1\n0.01,3\n");
  const Deck deck = folder.parse(
      thermal_deck({4}), {"table.w={file='saw.csv', of='energy', period='10 eV'}", "time.steps='w.s(25)'"});
  EXPECT_EQ(deck.problem.steps, 2);
}

TEST(UserDataDeck, ABeamWhoseTableEndsTooEarlyIsRefusedByName) {
  const DeckFolder folder;
  folder.add("pulse.csv", "time (ps),I (A)\n0,1\n1,1\n");
  EXPECT_THAT(usage_error_of([&] {
                (void)folder.parse(
                    thermal_deck({4}),
                    {"table.w={file='pulse.csv', of='time'}",
                     "boundary={x_low.field='conductor', x_high.field='conductor'}",
                     "source.s={species='electrons', wall='x_low', current='w.I(t)', energy='1 eV'}"});
              }),
              HasSubstr("time = 0 to 1 ps"));
}

TEST(UserDataDeck, AListedParticleOnTheOuterWallCountsInTheOuterCell) {
  const DeckFolder folder;
  folder.add("shell.csv", "r\n1\n");
  const Deck deck = folder.parse(R"(grid = {geometry = 'spherical', cells = [100], size = [1]}
time = {step = 1e-7, steps = 5}
boundary.r_high.field = 'conductor'
species.e = {particle = 'electron', file = 'shell.csv', weight = 1e8})",
                                 {});
  EXPECT_NEAR(deck.problem.species[0].estimates.peak_density * 4 / 3 * kPi * (1 - std::pow(0.99, 3)), 1e8, 1);
}

}  // namespace
}  // namespace tonks
