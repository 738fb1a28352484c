// LXCat files with faults, with edits by their users, and with blocks that share a name.
#include <gmock/gmock.h>

#include "tests/io/data/sets_fixture.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

const std::vector<Process>& processes_of(const Deck& deck) { return deck.problem.collisions[0].processes; }

/// Faulty blocks of a gas, each with the error that it gives as the first block of a file.
std::vector<std::pair<std::string, std::string>> faulty_blocks(const std::string& gas) {
  const std::string heading = "EXCITATION\n" + gas + " -> X\n";
  return {{block(heading + "10", "10 0\n12 1e-22\n11 2e-22\n"), "7: the energy falls from 12 to 11 eV"},
          {block(heading + "SPECIES: e / " + gas), "1: the block does not give the energy lost"},
          {block("IONIZATION\n" + gas), "1: the block does not give the energy lost"},
          {block(heading + "ten"), "3: 'ten' should be the energy lost"},
          {block(heading + "0.01 keV"), "3: '0.01 keV' should be the energy lost, in eV"},
          {block(heading + "10", "10 0\n12 -1e-22\n"), "6: the cross section is '-1e-22'"},
          {block(heading + "10", "10 0 0\n"), "5: the row '10 0 0' has 3 values"},
          {block(heading + "10", ""), "5: the table has no rows"},
          {block(heading + "10\nCOLUMNS: Energy (keV) | Cross section (m2)"), "4: the columns must be"},
          {block(heading + "10\nColumns: Energy (eV) | Cross section (cm2)"), "4: the columns must be"},
          {block(heading + "10\nCOLUMNS: Energy (eV) | Cross section (1e-4 m2)"), "4: the columns must be"},
          {block(heading + "10\nEnergy keV, sigma m2"), "4: the columns must be"},
          {block(heading + "10", "# E/keV sigma/m2\n10 0\n"), "5: the columns must be"},
          {heading + "10\n10 0\n12 1e-22\n-----\n\n", "4: a table must start with a line of dashes"},
          {heading + "10\n-----\n10 0\n\n", "7: the block of line 1 breaks off"},
          {block(heading + "10") + "200 1e-20\n-----\n\n", "9: this row is in no block"},
          {block("EXITATION\n" + gas + " -> X\n10 1"), "5: this row is in no block"}};
}

TEST_F(Sets, AFaultInAnotherGasOrDatabaseChangesNothing) {
  for (const auto& [faulty, message] : faulty_blocks("Kr")) {
    for (const std::string& file : {faulty + ionizing_, ionizing_ + faulty + block("ATTACHMENT\nNe")}) {
      const Deck deck = read(file);
      EXPECT_EQ(processes_of(deck).size(), 2) << file;
      EXPECT_THAT(deck.warnings, IsEmpty()) << file;
    }
  }
  for (const auto& [faulty, message] : faulty_blocks("He")) {
    const std::string file = "DATABASE: Bad\n\n" + faulty + "DATABASE: Good\n" + ionizing_;
    EXPECT_EQ(processes_of(read(file, {"collisions.c.database=good"})).size(), 2) << file;
  }
}

TEST_F(Sets, AFaultInAUsedBlockNamesItsLineUntilTheBlockIsLeftOut) {
  for (const auto& [faulty, message] : faulty_blocks("He")) {
    EXPECT_THAT(refused(faulty + helium_),
                AllOf(HasSubstr("set.txt:" + message), HasSubstr("line = 1 and enabled = false")));
    EXPECT_EQ(processes_of(read(faulty + helium_, {"collisions.c.process.p={line=1, enabled=false}"})).size(),
              1);
  }
}

TEST_F(Sets, ABlockThatBreaksOffDoesNotSwallowTheIonsBehindIt) {
  const std::string ions = block("SPECIES: He^+ / He\nPROCESS: He+ + He -> , Backscat");
  for (const std::string broken : {"ELASTIC\nKr\n\n", "ELASTIC\nKr\n1e-5\n-----\n0 1e-20\n", "# Elastic\n"})
    EXPECT_EQ(processes_of(read(broken + ions, {"collisions.c.species=i"})).size(), 1) << broken;
}

TEST_F(Sets, AFaultOfAnUnknownGasDrawsAWarning) {
  EXPECT_THAT(read(helium_ + block("EXCITATION\n20")).warnings,
              Contains(HasSubstr("set.txt:9: this block names no gas")));
  EXPECT_THAT(read(helium_ + "EXCITATION\nH").warnings,
              Contains(HasSubstr("set.txt:9: the file ends inside this block")));
  EXPECT_THAT(read(helium_ + "more data\n1 1e-20\n").warnings,
              Contains(HasSubstr("set.txt:10: this row is in no block")));
}

TEST_F(Sets, TheDeckCanSortTheRowsAndGiveAMissingThreshold) {
  const std::string file =
      block("EXCITATION\nHe -> He*", "10 0\n30 4e-22\n20 2e-22\n") + block("ELASTIC\nHe");
  const Deck deck =
      read(file, {"collisions.c.sort_rows=true", "collisions.c.process.p={line=1, threshold='10 eV'}"});
  EXPECT_DOUBLE_EQ(processes_of(deck)[0].loss, 10);
  EXPECT_DOUBLE_EQ(processes_of(deck)[0].cross_section.at(25), 3e-22);
  EXPECT_THAT(refused(ionizing_, {"collisions.c.process.p={line=9, threshold='10 eV'}"}),
              HasSubstr("threshold: this has no effect"));
}

TEST_F(Sets, EditsOfUsersAndOfBolsigGiveTheCleanSet) {
  const std::string closed = helium_.substr(0, helium_.size() - 1);
  for (const std::string& file :
       {block("ELASTIC\nHe\n1.36e-4", "0 1e-20\n#10 6e-20\n! a\n% b\n\n100 1e-20 # c\n"),
        block("ELASTIC # mine\n# a\nHe\n#1e-4\n1.36e-4"), block("#ATTACHMENT\nHe -> He^-") + helium_,
        closed + block("! EXCITATION\nHe <-> He*\n20 3"), helium_ + block("#EXCITATION\n#He -> He*\n#20"),
        helium_ +
            block("//EXCITATION\nHe -> He*\n20\nSPECIES: e / He\nPROCESS: E + He -> E + He*, Excitation"),
        "#ATTACHMENT\n#He\n#-----\n#1 1e-20\n#-----\n" + helium_, "# Elastic\n" + helium_,
        block("ELASTIC\nHe\n1.36e-4\nCOLUMNS: Energy [eV] | Cross section [m^2]"),
        closed +
            "Extra points added by BOLSIG+:\n130 0.4E-20\n169 0.3E-20\n\nEnergy (eV)\tMobility\n1 2\n"}) {
    const Deck deck = read(file);
    ASSERT_EQ(processes_of(deck).size(), 1) << file;
    EXPECT_EQ(processes_of(deck)[0].cross_section.energies, (std::vector<double>{0, 100})) << file;
    EXPECT_THAT(deck.warnings, IsEmpty()) << file;
  }
}

TEST_F(Sets, LetterCaseSeparatesStatesAndElementsButNotSpellings) {
  const auto loss = [&](const std::string& first, const std::string& second, const std::string& target) {
    const std::string file = block("IONIZATION\n" + first + "\n9") + block("IONIZATION\n" + second + "\n7");
    const Deck deck = read(file, {"collisions.c.target=" + target});
    double sum = 0;
    for (const Process& process : processes_of(deck)) sum += process.loss;
    return sum;
  };
  EXPECT_EQ(loss("N2(A)", "N2(a)", "N2(A)"), 9);
  EXPECT_EQ(loss("N2(A)", "N2(a)", "N2(a)"), 7);
  EXPECT_EQ(loss("CO", "Co", "Co"), 7);
  EXPECT_EQ(loss("He", "HE", "he"), 16);
  EXPECT_THAT([&] { loss("CO", "Co", "co"); },
              testing::ThrowsMessage<UsageError>(HasSubstr("Choose CO or Co")));
}

TEST_F(Sets, BlocksOfOneNameAreChosenByTheirLines) {
  const std::string file = block("ELASTIC\nHe\n1.36e-4\nCOMMENT: Total.", "0 3e-20\n") + helium_;
  EXPECT_THAT(refused(file), AllOf(HasSubstr("'He' of line 1 (Total)"), HasSubstr("'He' of line 9")));
  const Deck deck = read(file, {"collisions.c.process.p={line=[1], enabled=false}"});
  EXPECT_EQ(processes_of(deck)[0].cross_section.at(1), 1e-20);
  EXPECT_THAT(refused(file, {"collisions.c.process.p={line=2, enabled=false}"}),
              HasSubstr("The blocks start at the lines 1, 9"));
  EXPECT_THAT(read(ionizing_ + block("IONIZATION\nHe -> He^+\n24.6")).warnings,
              Contains(HasSubstr("the ionization may count twice")));
}

TEST_F(Sets, AThreeBodyAttachmentIsScaledFromTheDensityOfItsTable) {
  const auto with = [&](const std::string& comment, const std::string& value) {
    return read(helium_ + block("ATTACHMENT\nHe\nCOMMENT: " + comment, "0 " + value + "\n"));
  };
  // The gas has 1e20 m⁻³, which is 1e14 cm⁻³. Each table means 2e-26 m² at that density.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Three body attachment, as a two-body one at 1.e16 cm-3.\nCOMMENT: In units of (1.e16 cm-3).",
       "2e-24"},
      {"3-body, for n = 2 x 10^16\nCOMMENT: cm^-3", "4e-24"},
      {"three-body; N=1e22 m-3", "2e-24"},
      {"normalized to the density in cm-3", "2e-40"},
      {"multiply by the density in m^-3", "2e-46"},
      {"Two body attachment, without the three body part", "2e-26"}};
  for (const auto& [comment, value] : cases) {
    const Deck deck = with(comment, value);
    EXPECT_NEAR(processes_of(deck)[1].cross_section.at(1), 2e-26, 1e-40) << comment;
    EXPECT_THAT(deck.warnings, IsEmpty()) << comment;
  }
  for (const char* unclear : {"three-body attachment", "3-body at 1016 cm-3", "multiply by n / 1e16 cm-3"})
    EXPECT_THAT(with(unclear, "2e-24").warnings, Contains(HasSubstr("'He' of line 9 may take three bodies")));
}

}  // namespace
}  // namespace tonks
