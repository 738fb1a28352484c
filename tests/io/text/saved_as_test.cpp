// Decks as editors save them and as people type them.
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

const std::string kClean = R"([grid]
cells = [16]
size = ["1600 um"]
[time]
step = 1e-11
steps = 3
[fields]
background = "neutralizing"
[species.electrons]
particle = "electron"
density = "10^10 cm^-3"
temperature = "2 eV"
per_cell = 10
)";

std::string wide(const std::string& ascii, bool big_endian) {
  std::string text = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii) text += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return text;
}

TEST(SavedAs, EachFormMeansTheSame) {
  const auto canonical_values = parse_deck(kClean, "deck.toml").canonical_values;
  for (const std::string& text :
       {"\xEF\xBB\xBF" + kClean, replaced(kClean, {"\n"}, "\r\n"),
        wide(replaced(kClean, {"\n"}, "\r\n"), false), wide(kClean, true), replaced(kClean, {"\n"}, "\r"),
        "# M\xFCller, 20 \xB5m\n" + kClean, "# λ, ω and Ω\n" + kClean, replaced(kClean, {" = "}, "\t=\t"),
        replaced(kClean, {"neutralizing"}, "Neutralising"), replaced(kClean, {"\"electron\""}, "'ELECTRON'"),
        replaced(kClean, {"^"}, "**"), replaced(kClean, {"um"}, "µm"), replaced(kClean, {"um"}, "μm"),
        replaced(kClean, {"um"}, "\xB5m"), replaced(kClean, {"cm^-3"}, "cm⁻³"),
        replaced(kClean, {"2 eV"}, "2\u00a0eV"), replaced(kClean, {" um"}, "\u2009um")})
    EXPECT_EQ(parse_deck(text, "deck.toml").canonical_values, canonical_values) << text;
}

TEST(SavedAs, EachSlipShowsItsFix) {
  const std::vector<std::array<std::string, 3>> slips{{"\"2 eV\"", "“2 eV”", "temperature = \"2 eV\""},
                                                      {"1e-11", "1e−11", "step = 1e-11"},
                                                      {"1e-11", "1,5e-11", "step = 1.5e-11"},
                                                      {"1e-11", "1.e-11", "step = 1.0e-11"},
                                                      {"1e-11", ".5e-11", "step = 0.5e-11"},
                                                      {"1e-11", "2 * 1e-11", "step = \"2 * 1e-11\""},
                                                      {"\"1600 um\"", "1600 um", "size = [\"1600 um\"]"},
                                                      {"2 eV", "1,5 eV", "as in 1.5"},
                                                      {"10^10", "1e16 − 1", "plain"}};
  for (const auto& slip : slips)
    EXPECT_THAT([&] { parse_deck(replaced(kClean, {slip[0]}, slip[1]), "deck.toml"); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(slip[2])));
}

TEST(SavedAs, AnInvisibleSpaceIsNamedWhereverItIs) {
  const std::vector<std::array<std::string, 2>> slips{{"step = 1e-11", "step =\u00a01e-11"},
                                                      {"step = 1e-11", "step\u00a0= 1e-11"},
                                                      {"step = 1e-11", "step = 1e-11\u200b"},
                                                      {"[time]", "[time]\u202f"}};
  for (const auto& slip : slips) {
    EXPECT_THAT([&] { parse_deck(replaced(kClean, {slip[0]}, slip[1]), "deck.toml"); },
                testing::ThrowsMessage<UsageError>(testing::AllOf(
                    testing::HasSubstr("no-break space"), testing::EndsWith("Write:\n    " + slip[0]))));
  }
}

TEST(SavedAs, PathsAndAnAbsentLocaleChangeNothing) {
  const Shell tonks(kClean);
  write_file(tonks.path() / "mon plasma é.toml", kClean);
  ASSERT_EQ(tonks({"run", "plasma.toml", "--device", "cpu"}).status, 0);
  ASSERT_EQ(
      tonks({"run", "mon plasma é.toml", "--device", "cpu"}, {"LC_ALL=de_DE.UTF-8", "LANG=xx_absent"}).status,
      0);
  const auto other = tonks.path() / "mon plasma é.out";
  EXPECT_EQ(contents(other / "history.csv"), contents(tonks.path() / "plasma.out/history.csv"));
  EXPECT_EQ(recorded(other, "state_hash"), recorded(tonks.path() / "plasma.out", "state_hash"));
}

}  // namespace
}  // namespace tonks
