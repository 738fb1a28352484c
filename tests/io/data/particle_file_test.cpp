#include "io/data/particle_file.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "app/cli/process.hpp"
#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const Grid kGrid{.dimensions = 2, .cells = {4, 4, 1}, .size = {2, 2, 1}, .lower = {-1, -1, 0}};

TEST(ParticleFile, IsReadHoweverItWasSaved) {
  const std::vector<PhasePoint> expected{{0.5, -1, 0, 0, 0, 2e3}, {1, 0, 0, 0, 0, -1}};
  for (const char* text :
       {"x,y,vz\n0.5,-1,2000\n1,0,-1\n", "\xEF\xBB\xBFx,y,vz\r\n0.5,-1,2000\r\n1,0,-1\r\n,,\r\n",
        "x,y,vz\r.5,-1,2E+3\r1,0,-1", "\"VZ\", \"X\", \"Y\"\n\n +2e3 ,\"0.5\",\t-1\n-1,1,0\n",
        "# made by hand\n# x,y,z,vz\n0.5,-1,0,2000\n# x,y\n1,0,0,-1\n",
        "My beam, 2026\n\nx;y;vz\n0,5;-1;2,0D+03\n;;\n1;0;−1\n", "x\ty\tvz\n0,5\t-1\t2000\n1\t0\t-1\n",
        "% Model: gun\n% Length unit: m\n% x y vz\n0.5 -1 2000\n% second\n1 0 -1\n",
        "% x (m)   y (m)   vz (m/s)\n0.5 -1 2000\n1 0 -1\n", "X [M],y [m],vz [m s^-1]\n0.5,-1,2000\n1,0,-1\n",
        "x,y,vz\nm,m,m/s\n0.5,-1,2000\n1,0,-1\n", "# x y vz\n  0.5  -1 2.0E+003\n1,0,-1\n"}) {
    EXPECT_EQ(parse_particle_file(text, kGrid, false).particles, expected) << text;
  }
}

TEST(ParticleFile, EachFaultNamesItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1: the file has no particles"},
      {"x,y\n", "2: the file has no particles"},
      {"0.5,0.5\n", "1: unknown column '0.5'"},
      {"x,mass\n0,5\n", "unknown column 'mass'"},
      {"x,y,x\n0,0,0\n", "the column 'x' is there twice"},
      {"x,y\n0,0\n0\n", "3: the row has 1 values"},
      {"x,y\r\n0,0\r\n0,\r\n", "3: the row has 1 values"},
      {"x,y\n0,1 cm\n", "2: y is '1 cm'"},
      {"x,vx\n#N/A,1\n", "2: x is '#N/A'"},
      {"x,vx\n0,nan\n", "2: vx is 'nan'"},
      {"x,vx\n0,1e999\n", "2: vx is '1e999'"},
      {"x,y\n0,1.01\n", "2: y = 1.01 m is outside the box"},
      {"x,z\n0,1\n", "2: z = 1 m, but the grid is 2D"},
      {"vx,vy\n2.2e8,2.2e8\n", "2: the speed is 1.03"},
      {std::string("PK\3\4\0\0", 6), "UTF-8"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { parse_particle_file(text, kGrid, true); },
                testing::ThrowsMessage<ValueError>(HasSubstr(message)));
  }
}

Deck deck_with(const fs::path& folder, const std::string& first, const std::string& second) {
  const auto species = [](const std::string& name, const std::string& file) {
    return "species." + name + "={particle='proton', weight=1, file='" + file + "'}";
  };
  return parse_deck("grid={cells=[4], size=[1]}\ntime={step=1, steps=1}\nfields.self_consistent=false",
                    folder / "my.toml", {species("a", first), species("b", second)});
}

TEST(ParticleFile, IsFoundBesideTheDeckAndThenOnTheDataPath) {
  const ScratchFolder near;
  const ScratchFolder far;
  write_file(near.path() / "both.csv", "x\n0.1\n");
  write_file(far.path() / "both.csv", "x\n0.2\n");
  write_file(far.path() / "far.csv", "x\n0.3\nwrong\n");
  const auto read = [&] { deck_with(near.path(), "both.csv", "far.csv"); };
  EXPECT_THAT(read, testing::ThrowsMessage<UsageError>(HasSubstr("species.b.file: there is no file")));

  const char* before = std::getenv("TONKS_DATA_PATH");
  const std::string kept = before != nullptr ? before : "";
  setenv("TONKS_DATA_PATH", (kept + "::" + far.path().string()).c_str(), 1);
  EXPECT_THAT(read, testing::ThrowsMessage<UsageError>(HasSubstr("far.csv:3: x is 'wrong'")));
  EXPECT_EQ(deck_with(near.path(), "both.csv", "both.csv").problem.species[0].listed[0][0], 0.1);
  setenv("TONKS_DATA_PATH", kept.c_str(), 1);
}

TEST(ParticleFile, CopiesNeverShareANameWithEachOtherOrWithAResult) {
  const ScratchFolder scratch;
  fs::create_directory(scratch.path() / "old");
  write_file(scratch.path() / "History.csv", "x\n0.1\n");
  write_file(scratch.path() / "old/History.csv", "x\n0.2\n");
  const Deck deck = deck_with(scratch.path(), "History.csv", "old/History.csv");
  ASSERT_EQ(deck.files.size(), 2);
  EXPECT_EQ(deck.files[0].copy, "2_History.csv");
  EXPECT_EQ(deck.files[1].copy, "3_History.csv");
  EXPECT_THAT(deck.resolved, HasSubstr("file = \"3_History.csv\""));
}

}  // namespace
}  // namespace tonks
