// Tables as other programs export them.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "app/verify/sample_files.hpp"
#include "io/text/strings.hpp"
#include "tests/support/data_files.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class TableFiles : public testing::Test {
 protected:
  /// A voltage that is a formula of the table `a`.
  static Overrides drive(const std::string& keys, const std::string& formula) {
    return {"table.a={file='a.txt', " + keys + "}", "boundary.x_low.potential=" + formula};
  }
  Formula voltage(const std::string& text, const std::string& keys = "of='time'",
                  const std::string& formula = "a.U(t)") {
    folder.add("a.txt", text);
    return folder.parse(empty_box(1), drive(keys, formula)).problem.surfaces[0].drive;
  }
  std::string refusal(const std::string& text, const std::string& keys = "of='time'",
                      const std::string& formula = "a.U(t)") {
    folder.add("a.txt", text);
    return folder.error(empty_box(1), drive(keys, formula));
  }
  /// A gas whose density is a formula of the table `a`.
  Deck gas(int dimensions, const std::string& text, const std::string& keys, const std::string& formula) {
    folder.add("a.txt", text);
    return folder.parse(empty_box(dimensions),
                        {"table.a={file='a.txt', " + keys + "}",
                         "species.n={charge=0, mass=1e-26, per_cell=1, density='" + formula + "'}"});
  }

  DeckFolder folder;
};

const std::string kTrace = "time (ns),U (kV)\n0,0.5\n0.25,1.5\n2,-2\n";

TEST_F(TableFiles, EachFormOfATraceMeansTheSame) {
  for (const std::string& text :
       {kTrace, "\xEF\xBB\xBF" + replaced(kTrace, {"\n"}, "\r\n"),
        replaced(replaced(kTrace, {","}, ";"), {"."}, ","), replaced(kTrace, {","}, "\t"),
        replaced(kTrace, {","}, "   "), replaced(kTrace, {"\n"}, ",,\n,,,\n"), "# " + kTrace + "# the end\n",
        replaced(kTrace, {"-"}, "−"), "Model,MSO64\nRecord Length,3\n2500\n\n" + kTrace,
        std::string("time,U\n(ns),(kV)\n\n2,-2\n0,0.5\n0.25,1.5"),
        std::string("\"time [µs]\",\"U [V]\"\n\"0\",\"500\"\n\"2.5e-4\",\"1500\"\n\"2D-3\",\"-2000\"\n"),
        std::string("time,U\nsecond,Volt\n+0.0E+00,+5E+02\n+250E-12,1500\n2e-9,-2000\n"),
        std::string("% time (ns)   es.U (kV) @ f=1\n0 0.5\n0.25 1.5 % a remark\n2 -2\n")}) {
    const Formula found = voltage(text);
    EXPECT_NEAR(found({0, 0, 0, 0.125e-9}), 1000, 1e-9) << text;
    EXPECT_NEAR(found({0, 0, 0, 1e-9}), 0, 1e-9) << text;
  }
  EXPECT_DOUBLE_EQ(
      voltage("1 2\nTIME CH1\n0 1\n1 3\n", "of='time', skip=1, columns=['time ns', 'U mV']")({0, 0, 0, 1e-9}),
      0.003);
}

TEST_F(TableFiles, AFaultNamesItsPlace) {
  EXPECT_THAT(refusal("time,U\n0,1\n1,2\n"), HasSubstr("does not state the unit of 'time'"));
  EXPECT_THAT(refusal("time (ns),U\n0,1\n1,2\n"), HasSubstr("does not state the unit of 'U'"));
  EXPECT_THAT(refusal("time (ns),U (dBV)\n0,1\n1,2\n"), HasSubstr("does not know 'dBV'"));
  EXPECT_THAT(refusal("0,1\n1,2\n"), HasSubstr("Give 'columns'"));
  EXPECT_THAT(refusal(kTrace + "0.25,7\n"), HasSubstr("the point time = 0.25 ns is there twice"));
  EXPECT_THAT(refusal(kTrace + "3,\"1,500\"\n"), HasSubstr("both commas and points"));
  EXPECT_THAT(refusal("% Nodes: 4\n" + kTrace), HasSubstr("ends after 3 rows"));
  EXPECT_THAT(refusal(kTrace + "3,9.9E+37\n"), HasSubstr("beyond its range"));
  EXPECT_THAT(refusal(kTrace + "3\n"), HasSubstr("a.txt:5: the row '3' has 1 value"));
  EXPECT_THAT(refusal(kTrace + "3,#N/A\n"), HasSubstr("a.txt:5: column 2 has '#N/A'"));
  EXPECT_THAT(refusal(replaced(kTrace, {"0.5"}, "N/A"), "of='time', columns=['time ns', 'U V']"),
              HasSubstr("looks like a row with an error"));
  EXPECT_THAT(refusal(kTrace, "of='tine'"), HasSubstr("Did you mean 'time'?"));
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.V(t)"), HasSubstr("no column of values 'V'. Choose U."));
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.U(t, t)"), HasSubstr("a.U() takes 1 argument, not 2"));
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.txt"), HasSubstr("name it as 'file' under [table.NAME]"));
  EXPECT_THAT(refusal(kTrace, "of='time', period='a.U(0)'"), HasSubstr("defined through itself"));
}

TEST_F(TableFiles, AUseOutsideIsFoundBeforeTheRun) {
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.U(2.001 * t)"),
              HasSubstr("but the table has only time = 0 to 2 ns"));
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.U(3e-9)"), HasSubstr("a.U is needed at time = 3 ns"));
  EXPECT_THAT(refusal(kTrace + "0.7,NaN\n0.6999,1\n0.7001,1\n"), HasSubstr("where the table has NaN"));
  EXPECT_EQ(refusal(kTrace, "of='time'", "a.U(2 * t)"), "accepted");
  EXPECT_EQ(refusal(kTrace, "of='time'", "t < 2e-10 ? a.U(10 * t) : 0"), "accepted");
  EXPECT_EQ(refusal(kTrace + "2.5,NaN\n", "of='time'", "a.U(2 * t)"), "accepted");
  EXPECT_EQ(voltage(kTrace + "3,NaN\n", "of='time', outside='hold'")({0, 0, 0, 1}), -2000);
  EXPECT_EQ(voltage(kTrace, "of='time', outside='zero'")({0, 0, 0, -1e-10}), 0);
}

TEST_F(TableFiles, AWrongUnitIsRefused) {
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.U(x)"), HasSubstr("is in ns, but it is given a length"));
  EXPECT_THAT(refusal(kTrace, "of='time'", "a.U(t) kV"), HasSubstr("would scale it again"));
  EXPECT_THAT(refusal(replaced(kTrace, {"kV"}, "mT")), HasSubstr("a.U is in mT, but this value is in V"));
  folder.add("a.txt", "x (cm),Te (eV),Ti (K)\n0,2,300\n1,4,300\n");
  const auto temperature = [&](const std::string& formula) {
    return Overrides{
        "table.a={file='a.txt', of='x'}",
        "species.n={charge=0, mass=1e-26, weight=1, density=1e4, temperature='" + formula + "'}"};
  };
  EXPECT_DOUBLE_EQ(
      folder.parse(empty_box(1), temperature("a.Te(x)")).problem.species[0].temperature[0]({0.005}),
      3 * kElementaryCharge);
  EXPECT_DOUBLE_EQ(
      folder.parse(empty_box(1), temperature("a.Ti(x) K")).problem.species[0].temperature[0]({0.005}),
      300 * kBoltzmann);
  EXPECT_THAT(folder.error(empty_box(1), temperature("a.Te(x) eV")), HasSubstr("would scale it again"));
  EXPECT_THAT(folder.error(empty_box(1), temperature("a.Te(x) / 2 eV")), HasSubstr("would scale it again"));
  EXPECT_THAT(folder.error(empty_box(1), temperature("a.Ti(x) eV")), HasSubstr("is in kelvin"));
  folder.add("b.txt", "T (eV),f (1)\n0,1\n9,2\n");
  EXPECT_THAT(folder.error(empty_box(1), temperature("b.f(a.Te(x)) * a.Te(x)") +
                                             Overrides{"table.b={file='b.txt', of='T'}"}),
              HasSubstr("Divide it by q_e"));
  EXPECT_THAT(folder.error(empty_box(1), temperature("a.Ti(x)")), HasSubstr("needs a unit"));
}

TEST_F(TableFiles, APeriodClosesATraceThatLacksItsLastPoint) {
  const std::string trace = "time (ns),U (V)\n-1,0\n0,4\n1,2\n";
  const Formula found = voltage(trace, "of='time', period='3 ns'");
  EXPECT_NEAR(found({0, 0, 0, 301.5e-9}), 1, 1e-9);
  EXPECT_NEAR(found({0, 0, 0, -3e-9}), 4, 1e-9);
  EXPECT_THAT(refusal(trace, "of='time', period='30 ns'"), HasSubstr("the table has only time = -1 to 1 ns"));
  EXPECT_EQ(voltage(trace, "of='time', period='30 ns', outside='zero'")({0, 0, 0, 35e-9}), 0);
}

TEST_F(TableFiles, FourUnevenArgumentsInAnyOrderGiveAMultilinearFunctionExactly) {
  const auto exact = [](const SpacetimePoint& at) {
    return (1 + at[0]) * (2 - at[1]) * (3 + 2 * at[2]) * (5 + at[3]);
  };
  const std::array points{-1.0, 0.001, 0.5, 3.0};
  std::vector<std::string> rows;
  for (int i = 0; i < 256; ++i) {
    const SpacetimePoint at{points[i % 4], points[i / 4 % 4], points[i / 16 % 4], points[i / 64]};
    rows.push_back(fmt::format("{} {} {} {} {}\n", at[3], exact(at), at[1], at[0], at[2]));
  }
  std::mt19937 random(1);
  std::shuffle(rows.begin(), rows.end(), random);
  const auto field = [&] {
    folder.add("a.txt", fmt::format("t[s] U[V] y[m] x[m] z[m]\n{}", fmt::join(rows, "")));
    return folder.parse(empty_box(3), drive("of=['x', 'y', 'z', 't']", "a.U(x, y, z, t)"))
        .problem.surfaces[0]
        .drive;
  };
  const Formula found = field();
  std::uniform_real_distribution uniform(-1.0, 3.0);
  for (int trial = 0; trial < 100; ++trial) {
    const SpacetimePoint at{uniform(random), uniform(random), uniform(random), uniform(random)};
    EXPECT_NEAR(found(at), exact(at), 1e-11);
  }
  std::erase_if(rows,
                [](const std::string& row) { return row.starts_with("3 ") && row.ends_with(" 0.5 -1 3\n"); });
  EXPECT_THAT(usage_error_of(field), HasSubstr("a hole at x = -1 m, y = 0.5 m, z = 3 m, t = 3 s"));
}

TEST_F(TableFiles, ScatteredPointsGiveALinearFunctionUpToTheirCorners) {
  for (const int dimensions : {2, 3}) {
    std::mt19937 random(dimensions);
    std::uniform_real_distribution uniform(0.0, 10.0);
    std::string text = "x (mm),y (mm),z (mm),n (m^-3)\n";
    for (int i = 0; i < 500; ++i) {
      Vertex at{};
      for (int axis = 0; axis < dimensions; ++axis)
        at[axis] = i < 1 << dimensions ? 10 * (i >> axis & 1) : uniform(random);
      text += fmt::format("{},{}\n", fmt::join(at, ","), 1e6 * (1 + at[0] + 2 * at[1] + 3 * at[2]));
    }
    const Deck deck = dimensions == 2 ? gas(2, text, "of=['x', 'y']", "a.n(x, y)")
                                      : gas(3, text, "of=['x', 'y', 'z']", "a.n(x, y, z)");
    EXPECT_THAT(deck.problem.tables[0].lines[1], HasSubstr("500 scattered points"));
    const Formula& density = deck.problem.species[0].density;
    EXPECT_NEAR(density({0.003, 0.004, 0.005}), dimensions == 2 ? 12e6 : 27e6, 100);
    EXPECT_NEAR(density({0.01, 0.01, 0.01}), dimensions == 2 ? 31e6 : 61e6, 100);
    // VTK may leave out a thin simplex at an edge of the hull, where a neighbour then gives the value.
    EXPECT_NEAR(density({0, 0.004, 0}), 9e6, 2e4);
  }
}

TEST_F(TableFiles, TheRefinedPartOfAMeshSurvivesResampling) {
  const auto bump = [](double x, double y) { return 1 + std::exp(-(x - 5) * (x - 5) - (y - 5) * (y - 5)); };
  std::string text = "x (mm),y (mm),n (m^-3)\n";
  for (int i = 0; i < 8000; ++i) {
    const double radius = 0.02 * std::pow(35000, i / 8000.0);
    const double x = 5 + radius * std::cos(2.39996 * i);
    const double y = 5 + radius * std::sin(2.39996 * i);
    text += fmt::format("{},{},{}\n", x, y, bump(x, y));
  }
  const Formula density = gas(2, text, "of=['x', 'y']", "a.n(x, y)").problem.species[0].density;
  for (const double y : {5.0, 5.6, 6.44}) EXPECT_NEAR(density({0.005, y / 1000}), bump(5, y), 0.01);
  EXPECT_THAT(usage_error_of([&] { gas(2, text, "of=['y', 'x']", "a.n(x, y)"); }),
              HasSubstr("is given x as its argument 'y'"));
}

TEST_F(TableFiles, SwappedComponentsOfAMagnetDrawAWarning) {
  const auto warnings = [](const std::string& field) {
    return read_deck(beside_program("inputs/magnetron.toml"), {"fields.external_B=" + field}).warnings;
  };
  EXPECT_THAT(warnings("['magnet.Br(r, z)', 0, 'magnet.Bz(r, z)']"), testing::IsEmpty());
  for (const char* wrong :
       {"['magnet.Bz(r, z)', 0, 'magnet.Br(r, z)']", "['-magnet.Br(r, z)', 0, 'magnet.Bz(r, z)']",
        "['magnet.Br(r, z)', 'magnet.Bz(r, z)', 0]"})
    EXPECT_THAT(warnings(wrong), testing::Contains(HasSubstr("far from free of divergence"))) << wrong;
}

TEST_F(TableFiles, RealFilesOfAnsysAndEdipicAreRead) try {
  const Deck deck = folder.parse(
      empty_box(1),
      {"table.gun.file=" + data_file("user_files/ansys_E.dat").string(), "table.gun.of=['x', 'y', 'z']",
       "table.gun.columns=['x m', 'y m', 'z m', 'a', 'b', 'c', 'd', 'Ez V/m', 'e']",
       "constants.E=gun.Ez(-0.001, -0.001, 0.000125)",
       "table.wave={columns=['phase', 'value'], of='phase', period=1}",
       "table.wave.file=" + data_file("user_files/edipic_waveform.dat").string(),
       "boundary.x_low.potential=50 * wave.value(1e8 * t)", "boundary.x_high.potential=E"});
  EXPECT_NEAR(deck.problem.surfaces[0].drive({0, 0, 0, 30.85e-9}), -10, 1e-6);
  EXPECT_NEAR(deck.problem.surfaces[1].drive({}), -2.49715e8, 1);
  EXPECT_THAT(deck.problem.tables[0].lines[0],
              AllOf(HasSubstr("3 × 3 × 457 points"), HasSubstr("z = 0 to 0.114 m")));
} catch (const MissingData& lack) {
  GTEST_SKIP() << lack.what();
}

}  // namespace
}  // namespace tonks
