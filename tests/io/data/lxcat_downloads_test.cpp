// Every set of the published LXCat files in TONKS_DATA_PATH can be chosen from a deck.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "io/data/lxcat.hpp"
#include "io/text/strings.hpp"
#include "tests/io/data/sets_fixture.hpp"

namespace tonks {
namespace {

class Downloads : public Sets {
 protected:
  void SetUp() override {
    try {
      folder_ = data_file("lxcat/mixed_17_databases_2023.txt").parent_path();
    } catch (const MissingData& lack) {
      GTEST_SKIP() << lack.what();
    }
  }

  Deck read_download(const std::string& name, Overrides overrides) {
    overrides.push_back(fmt::format("collisions.c.cross_sections='{}'", (folder_ / name).string()));
    return read("", overrides);
  }

  /// Chooses one set, and expects a process for each block that the deck does not leave out.
  void choose(const std::string& name, const std::string& database, const std::vector<Block>& set) {
    const Block& first = set.front();
    Overrides keys{fmt::format("collisions.c.target='{}'", first.target), "collisions.c.sort_rows=true"};
    if (!database.empty()) keys.push_back(fmt::format("collisions.c.database=\"{}\"", database));
    if (!first.ion.empty()) keys.emplace_back("collisions.c.species=i");
    std::size_t expected = 0;
    bool has_elastic = false;
    for (const Block& block : set) {
      const std::string table = fmt::format("collisions.c.process.p{0}={{line={0}, ", block.line);
      const bool second = block.kind == CollisionKind::elastic && std::exchange(has_elastic, true);
      if (second) keys.push_back(table + "enabled=false}");
      if (block.lacks_loss) keys.push_back(table + "threshold='1 eV'}");
      expected += block.kind && !second ? 1 : 0;
    }
    const Deck deck = read_download(name, keys);
    EXPECT_EQ(deck.problem.collisions[0].processes.size(), expected);
    EXPECT_THAT(deck.warnings, testing::Each(testing::Not(testing::ContainsRegex(
                                   "in no block|names no gas|ends inside|may take three|far larger"))));
  }

  std::filesystem::path folder_;
};

/// Counts the blocks without the parser. Each has a keyword, or is for an ion.
std::size_t count_blocks(const std::string& text) {
  const std::set<std::string_view> keywords{"ELASTIC",    "EFFECTIVE",  "MOMENTUM",  "EXCITATION",
                                            "IONIZATION", "ATTACHMENT", "ROTATIONAL"};
  return std::ranges::count_if(split(text, '\n'), [&](const std::string& line) {
    return keywords.contains(trim(line, " \r")) ||
           (line.starts_with("SPECIES:") && !line.starts_with("SPECIES: e "));
  });
}

TEST_F(Downloads, EverySetOfEveryFileCanBeChosen) {
  int chosen = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() != ".txt") continue;
    const std::string name = entry.path().filename().string();
    const std::string text = contents(entry.path());
    const LxcatFile file = parse_lxcat(text);
    EXPECT_EQ(file.blocks.size(), count_blocks(text)) << name;
    std::map<std::tuple<int, std::string, std::string>, std::vector<Block>> sets;
    for (const Block& block : file.blocks) sets[{block.database, block.target, block.ion}].push_back(block);
    for (const auto& [key, set] : sets) {
      // This block holds rate coefficients, as its comment says. The next test expects an error for it.
      if (set.front().target == "BeH+") continue;
      const std::string& database = file.databases[set.front().database];
      SCOPED_TRACE(fmt::format("{}: {} of {}", name, set.front().target, database));
      EXPECT_NO_THROW(choose(name, database, set));
      ++chosen;
    }
  }
  EXPECT_GE(chosen, 69);  // the number of sets in the 15 files, without BeH+
}

TEST_F(Downloads, OnlyTheFaultySetsAreRefused) {
  const auto refuses = [](const char* message) {
    return testing::ThrowsMessage<UsageError>(testing::HasSubstr(message));
  };
  EXPECT_EQ(read_download("mixed_siglo_2013.txt", {}).problem.collisions[0].processes.size(), 3);
  EXPECT_THAT([&] { read_download("mixed_siglo_2013.txt", {"collisions.c.target=Kr"}); },
              refuses("2013.txt:3840: the energy falls from 11.218 to 11.134 eV"));
  const std::string mixed = "mixed_17_databases_2023.txt";
  EXPECT_EQ(read_download(mixed, {"collisions.c.target=Xe", "collisions.c.database=Biagi"})
                .problem.collisions[0]
                .processes.size(),
            35);
  EXPECT_THAT(
      [&] {
        read_download(mixed, {"collisions.c.target=N2", "collisions.c.database=Itikawa"});
      },
      refuses("'N2' of line 45886 (Elastic Momentum Transfer"));
  EXPECT_THAT([&] { read_download(mixed, {"collisions.c.target=BeH+"}); },
              refuses("'BeH+' of line 21497 reaches"));
}

TEST_F(Downloads, MorgansThreeBodyAttachmentAgreesWithThatOfSiglo) {
  // Both databases give Phelps's peak at 0.083 eV: one for 1e16 cm⁻³, and the other for 1 cm⁻³.
  for (const char* name : {"mixed_with_morgan_o2.txt", "mixed_siglo_2013.txt"}) {
    const Deck deck = read_download(name, {"collisions.c.target=O2"});
    const Process& attachment = deck.problem.collisions[0].processes.front();
    EXPECT_NEAR(attachment.cross_section.at(0.083), 1.8e-26, 1e-28) << name;  // the tables have two digits
  }
}

}  // namespace
}  // namespace tonks
