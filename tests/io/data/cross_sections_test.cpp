#include "core/problem/cross_sections.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "io/data/builtin_sets.hpp"
#include "io/data/curve_file.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "io/text/value_error.hpp"
#include "tests/io/data/sets_fixture.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

std::string as_utf16(const std::string& ascii) {
  std::string text = "\xFF\xFE";
  for (const char letter : ascii) text += {letter, '\0'};
  return text;
}

TEST(CurveFile, IsReadHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           "0,0\n1,1e-20\n10,1e-19\n100,1e-19\n", "0;0\r\n1;1e-20\r\n10;1e-19\r\n100;1e-19",
           "\xEF\xBB\xBFMy data\n\nEnergy (eV)\tCross section "
           "(m2)\n0\t0\n1\t1e-20\n\n10\t1e-19\n100\t1e-19\n",
           "# E sigma\n  0.0   0.0\n 1.0 1.0D-20 ! peak\n 10. 1.d-19\n 1e2 .1E-18\n",
           "0;0;\n1,0;1,0e-20;\n10;0,1E-18;\n100;1e-19;\n;;\n", "0,0 0,0\n1,0 1,0e-20\n10 1e-19\n100 1e-19\n",
           "\"0\",\"0\"\n\"1,0\",\"1,0e-20\"\n10, 1e-19\n100 ,1e-19\n",
           "SIGMA,Energy\n0,0\n1e-20,1\n1e-19,10\n1e-19,100\n",
           "Cross section against energy, \xB5m off\n0.5,0.5e-20\n1,1e-20\n10,1e-19\n100,1e-19\n",
           "   4\n0 0\n1 1e-20\n10 1e-19\n100 1e-19\n# source\n",
           "4 ! rows\nE,sigma\n0,0\n1,1e-20\n10,1e-19\n100,1e-19\n",
           "0\u00a00\n1\u00a0 1e-20\u00a0\n10\u202f1e-19\n100 1e-19\n",
           as_utf16("0\t0\r\n1\t1e-20\r\n10\t1e-19\r\n100\t1e-19\r\n")}) {
    const Curve curve = parse_curve_file(text).curve;
    EXPECT_NEAR(curve.at(5.5), 5.5e-20, 1e-33) << text;
    EXPECT_EQ(curve.at(1e4), 1e-19) << text;
  }
}

TEST(CurveFile, EachFaultNamesItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1: the table has no rows"},
      {"0,0\n1,1e-20\nten,1e-19\n", "3: the energy is 'ten'"},
      {"0,0\n1,nan\n", "2: the cross section is 'nan'"},
      {"0,0\n1,-1e-20\n", "2: the cross section is '-1e-20'"},
      {"O.01 9e-19\n1 1e-19\n2 1e-19\n", "1: the energy is 'O.01'"},
      {"E (keV), sigma\n1,1e-19\n2,1e-19\n", "another unit than eV"},
      {"1.6e-19,1e-19\n3.2e-18,1e-19\n", "the energies are all tiny"},
      {"\"1,000\",1.5e-20\n", "both commas and points"},
      {"3\n0 0\n1 1e-20\n", "has 2 rows, but the single number above them is 3"},
      {"0 0 0\n", "1: the row '0 0 0' has 3 values"},
      {"0,0\n2,1e-20\n1,1e-20\n", "3: the energy falls from 2 to 1 eV"},
      {"<?xml version=\"1.0\"?>\n<lxcat/>", "1: this is XML"},
      {"LXCat\nELASTIC\nHe\n", "2: this is an LXCat file"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { parse_curve_file(text); },
                testing::ThrowsMessage<ValueError>(HasSubstr(message)));
  }
}

TEST(CrossSectionTable, AgreesWithItsCurvesAndBoundsTheirFrequency) {
  std::mt19937_64 random(5);
  std::uniform_real_distribution<double> uniform;
  for (int round = 0; round < 30; ++round) {
    std::vector<Process> processes(1 + round % 5);
    for (Process& process : processes) {
      // Some rows repeat an energy.
      for (double energy = std::pow(1e6, uniform(random)) * 1e-6; energy < 1e5;
           energy *= std::max(1.0, 3 * uniform(random)))
        process.cross_section.add(energy, uniform(random));
    }
    const CrossSectionTable table(processes);
    const double peak = table.peak();
    for (int sample = 0; sample < 300; ++sample) {
      const double energy =
          sample < 20 ? table.edges[sample % table.edges.size()] : std::pow(1e14, uniform(random)) * 1e-8;
      double sum = 0;
      for (int k = 0; k < table.processes; ++k) {
        sum += processes[k].cross_section.at(energy);
        ASSERT_NEAR(table.view().up_to(k, table.view().interval(energy), energy), sum, 1e-9);
      }
      ASSERT_TRUE(energy > table.edges.back() || sum * std::sqrt(energy) <= peak * (1 + 1e-9));
    }
  }
  // (1 − E/3)·√E peaks between the rows, at E = 1.
  EXPECT_NEAR(CrossSectionTable({{.cross_section = {{0, 3}, {1, 0}}}}).peak(), 2.0 / 3, 1e-12);
}

TEST(BuiltinArgon, HasTheValuesOfPhelpsTables) {
  // Phelps's tabulated set on LXCat, which the fits follow to a few per cent.
  const LxcatFile argon = builtin_argon(1000);
  EXPECT_NEAR(argon.blocks[0].curve.at(10), 1.5e-19, 1e-20);
  EXPECT_NEAR(argon.blocks[2].curve.at(100), 2.85e-20, 1e-21);
  EXPECT_EQ(argon.blocks[2].curve.at(15.79), 0);
}

TEST_F(Sets, AnEffectiveCrossSectionLosesTheOthersAndNeverTurnsNegative) {
  const Deck deck = read(block("EFFECTIVE\nHe\n1.36e-4") +
                         block("EXCITATION\nHe -> He*\n20", "10 4e-21\n40 4e-21\n100 2e-20\n"));
  const std::vector<Process>& processes = deck.problem.collisions[0].processes;
  EXPECT_NEAR(processes[0].cross_section.at(19), 1e-20, 1e-30);
  EXPECT_NEAR(processes[0].cross_section.at(21), 6e-21, 1e-30);
  EXPECT_EQ(processes[0].cross_section.at(100), 0);
  EXPECT_EQ(processes[1].cross_section.at(19), 0);
  EXPECT_THAT(deck.warnings, Contains(HasSubstr("more than the effective one")));
}

TEST_F(Sets, TwoSetsOrNoneSayWhatTheFileHoldsAndHowToChoose) {
  const std::string two = "DATABASE: Phelps database\n" + helium_ + "DATABASE: Biagi\n" + ionizing_;
  EXPECT_THAT(refused(two), AllOf(HasSubstr("2 sets for electrons in He"),
                                  HasSubstr("\"1\" for Phelps database or \"2\" for Biagi")));
  EXPECT_EQ(read(two, {"collisions.c.database=biagi"}).problem.collisions[0].processes.size(), 2);
  EXPECT_EQ(read(two, {"collisions.c.database='1'"}).problem.collisions[0].processes.size(), 1);
  EXPECT_THAT(refused(helium_ + helium_), HasSubstr("2 sets for one gas"));
  EXPECT_THAT(
      refused(helium_, {"gas.g.mass=40 amu"}),
      AllOf(HasSubstr("no set fits"), HasSubstr("holds electrons in He"), HasSubstr("target = \"He\"")));
  EXPECT_THAT(refused(helium_, {"collisions.c.species=i"}), HasSubstr("there is no set for ions"));
  const std::string alike = block("ELASTIC\nN2\n1.95e-5") + block("ELASTIC\nCO\n1.95e-5");
  EXPECT_THAT(refused(alike, {"gas.g.mass=28 amu"}), HasSubstr("several sets fit"));
  EXPECT_THAT(read(alike, {"gas.g.mass=28 amu", "collisions.c.target=co"}).problem.collisions[0].notes,
              Contains("not taken here: electrons in N2"));
}

TEST_F(Sets, NothingIsDroppedSilently) {
  EXPECT_THAT(
      read(helium_ + block("RADIATIVE\nSPECIES: e / He\nPROCESS: E + He -> E + He + hv, Radiative")).warnings,
      Contains(HasSubstr("'e / He, radiative' of line 10 is of a kind that Tonks lacks")));
  EXPECT_THAT(refused(helium_ + block("VIBRATION\nHe\n0.2")),
              HasSubstr("set.txt:13: this row is in no block"));
  EXPECT_THAT(refused(helium_.substr(0, helium_.size() - 14)), HasSubstr("the block of line 1 breaks off"));
  EXPECT_THAT(refused("<?xml version='1.0'?>"), HasSubstr("set.txt:1: this is XML"));
  EXPECT_THAT(refused(""), HasSubstr("set.txt:1: the file has no cross sections"));
  EXPECT_THAT(refused("0,0\n1,1e-20\n"), HasSubstr("a plain table"));
  EXPECT_THAT(refused("", {"collisions.c.cross_sections=absent.txt"}), HasSubstr("there is no file"));
}

TEST_F(Sets, WhatMayBeTheWrongDataDrawsAWarning) {
  const std::string nitrogen = block("ELASTIC\nN2\n1.95e-5");
  const std::vector<std::tuple<std::string, Overrides, std::string>> cases{
      {nitrogen, {"gas.g.mass=30 amu"}, "the set is for N2 of 28"},
      {nitrogen,
       {"gas={CO={mass='28 amu', temperature=0, density=1}}", "collisions.c.gas=CO"},
       "'CO' gets the set for N2"},
      {helium_, {"gas.g.temperature=300 eV"}, "Did you mean \"300 K\"?"},
      {block("EXCITATION\nHe -> He*\n20"), {}, "there is no elastic process"},
      {helium_ + block("ROTATION\nHe\n0 1\n0.01 3"), {}, "of a kind that Tonks lacks"},
      {ionizing_, {"collisions.c.ions=i", "species.i.mass=40 amu"}, "'i' is heavier than 'g'"},
      {"11 0\n12 1e-21\n99 1e-20\n",
       {"collisions.c={species='e', gas='g', process.p={kind='excitation', threshold='20 eV', "
        "table='set.txt'}}"},
       "the table starts at 11 eV"}};
  for (const auto& [file, overrides, message] : cases)
    EXPECT_THAT(read(file, overrides).warnings, Contains(HasSubstr(message)));
  EXPECT_THAT(read(ionizing_).warnings, testing::IsEmpty());
}

TEST_F(Sets, AProcessOfAFileCanBeChangedOrLeftOut) {
  const auto processes = [&](const std::string& keys) {
    return read(ionizing_, {"collisions.c.process.mine={reaction='He->He^+', " + keys + "}"})
        .problem.collisions[0]
        .processes;
  };
  EXPECT_EQ(processes("enabled=false").size(), 1);
  EXPECT_EQ(processes("ions='i'")[1].product, 1);
  EXPECT_EQ(processes("scale=2")[1].cross_section.at(100), 2e-21);
  EXPECT_EQ(processes("sharing='opal'")[1].sharing.opal_energy, 24.6);
  EXPECT_THAT(refused(ionizing_, {"collisions.c.process.mine.reaction=He->He+"}),
              HasSubstr("Did you mean 'He -> He^+'?"));
  EXPECT_THAT(
      refused(helium_ + block("ATTACHMENT\nHe"), {"collisions.c.process.p={reaction='He', enabled=false}"}),
      HasSubstr("Say which one with 'kind'"));
}

TEST_F(Sets, KeysThatLoseChargeOrHaveNoEffectAreRefused) {
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"fields.self_consistent=true"}, "collisions.c.ions: missing key"},
      {{"collisions.c.ions=e"}, "must be another species, with the charge 1 q_e"},
      {{"collisions.c.negative_ions=i"}, "negative_ions: this has no effect"},
      {{"collisions.c.opal_energy=10 eV"}, "opal_energy: this has no effect"},
      {{"collisions.c.frame=laboratory"}, "frame: this has no effect"},
      {{"collisions.c.max_energy=1 keV"}, "max_energy: this has no effect"},
      {{"collisions.c.gas=h"}, "there is no gas 'h'"},
      {{"gas.h={mass=1e-26, temperature=0, density=1}"}, "nothing collides with it"},
      {{"gas.g.density=1e20 * (x - 0.5)"}, "the formula is negative"},
      {{"gas.g.pressure=1 Pa", "gas.g.temperature=0"}, "it tells no density"},
      {{"collisions.c.cross_sections=builtin:neon"}, "the one built-in set"},
      {{"collisions.d={species='e', gas='g', cross_sections='set.txt'}"},
       "Put all their processes under one"},
      {{"collisions.c.process.p={kind='backward', formula=1e-19}"}, "that is for ions"},
      {{"collisions.c.process.p={kind='excitation', formula=1e-19}"},
       "missing key 'collisions.c.process.p.threshold'"},
      {{"collisions.c.process.p={kind='attachment', formula='1e-20 * (5 - energy)'}"},
       "it is negative at 5."},
      {{"collisions.c.process.p={kind='attachment', formula=3}"}, "give a 'scale' for other units"},
      {{"collisions.d={species='i', gas='g', process.p={kind='backward', formula=1e-19}}"},
       "missing key 'collisions.d.frame'"}};
  for (const auto& [overrides, message] : cases)
    EXPECT_THAT(refused(ionizing_, overrides), HasSubstr(message));
}

TEST_F(Sets, AHighProbabilityWarnsAndAPressureGivesTheIdealGas) {
  EXPECT_THAT(read(helium_, {"time.step=3e-8"}).warnings,
              Contains(HasSubstr("the collision probability of 'e' is 0.163")));
  EXPECT_NEAR(read(helium_, {"gas.g.pressure=1 Torr"}).problem.gases[0].peak_density, 3.2188e22, 1e18);
}

TEST_F(Sets, TheStoredDeckReadsTheSame) {
  const Deck deck = read("", {"collisions.c.cross_sections=builtin:argon", "gas.g.mass=39.95 amu"});
  EXPECT_EQ(parse_deck(deck.resolved, "deck.toml").resolved, deck.resolved);
}

TEST_F(Sets, RealDownloadsAreReadWhole) {
  struct Download {
    const char* file;
    double mass;
    std::size_t processes;
    const char* species = "e";
  };
  for (const Download& one : std::vector<Download>{{"ar_phelps_2020", 39.95, 3},
                                                   {"he_biagi71_2020", 4, 4},
                                                   {"he_phelps_with_ions_2020", 4, 3},
                                                   {"he_phelps_with_ions_2020", 4, 2, "i"},
                                                   {"he_siglo_2017", 4, 3},
                                                   {"n2_triniti_2023", 28, 24},
                                                   {"co2_istlisbon_2022", 44, 16},
                                                   {"mixed_siglo_2011", 39.95, 3},
                                                   {"mixed_siglo_2011", 28, 25},
                                                   {"mixed_siglo_2011", 32, 17},
                                                   {"o2_itikawa", 32, 14}}) {
    try {
      const Deck deck = read(
          contents(data_file(fmt::format("lxcat/{}.txt", one.file))),
          {fmt::format("gas.g.mass={} amu", one.mass), fmt::format("collisions.c.species={}", one.species)});
      EXPECT_EQ(deck.problem.collisions[0].processes.size(), one.processes) << one.file;
    } catch (const MissingData& lack) {
      GTEST_SKIP() << lack.what();
    }
  }
}

TEST(TurnersDecks, HaveThePublishedPeakFrequencies) {
  try {
    data_file("electron_elastic.csv");
  } catch (const MissingData& lack) {
    GTEST_SKIP() << lack.what();
  }
  const Problem problem = read_deck(beside_program("inputs/turner_case1.toml")).problem;
  EXPECT_NEAR(problem.collisions[0].peak_frequency, 8.65e7, 1e5);
  EXPECT_NEAR(problem.collisions[1].peak_frequency, 3.75e7, 1e5);
}

}  // namespace
}  // namespace tonks
