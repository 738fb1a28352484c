// A deck that cannot fit is refused before its grid is prepared.
#include "app/run/size_check.hpp"

#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

constexpr const char* kHugeGrid = R"(
grid = {cells = [1000, 1000, 1000], size = [1, 1, 1]}
time = {step = 1e-10, steps = 1}
species.e = {particle = 'electron', weight = 1}
boundary = {x_low.field = 'conductor', x_high.field = 'conductor'}
)";
constexpr const char* kSlab = "object.o.inside='x > 0.4 && x < 0.5'";
constexpr const char* kVolumeSource = "source.s={species='e', rate='1e12 * x * y * z'}";

TEST(SizeCheck, RefusesBeforeAnyArrayOfTheGridIsMade) {
  if (!kCanCapMemory) GTEST_SKIP() << "this build cannot run under a cap on memory";
  // Under this cap, an array of the grid gives "out of memory" and status 1.
  const Words capped = with_ulimit("-v 1000000");
  const Shell tonks(kHugeGrid);
  for (const Overrides& keys :
       {Overrides{kSlab}, Overrides{kVolumeSource}, Overrides{kSlab, "time.stpes=1"}}) {
    tonks.expect_refused(with_keys({"run", "plasma.toml", "--device", "cpu"}, keys),
                         "grid.cells: the run needs about", capped);
    tonks.expect_refused(with_keys({"check", "plasma.toml"}, keys), "grid.cells: the check needs about",
                         capped);
  }
  EXPECT_EQ(tonks({"check", "plasma.toml"}, capped).status, 0) << "the run may be meant for a larger machine";
}

class EarlySize : public OnDevice {};
TONKS_ON_BOTH_DEVICES(EarlySize);

TEST_P(EarlySize, CountsTheParticlesOfAGridThatFits) {
  const Shell tonks(kHugeGrid);
  for (const char* species :
       {"species.e={particle='electron', density=1e12, per_cell=1e5}",
        "species.e={particle='electron', density='1e12 * (1 + x * y * z)', weight=2}"}) {
    // Only the early check names a key.
    tonks.expect_refused(with_keys({"run", "plasma.toml", "--device", GetParam()},
                                   {kSlab, "grid.cells=[200, 200, 200]", species}),
                         "grid.cells: the run needs about");
  }
}

TEST_P(EarlySize, IsCloseBelowTheEstimateOfThePreparedProblem) {
  const std::string rod = "object.rod={inside='(x / L - 0.5)^2 + (y / L - 0.5)^2 < 0.01'}";
  const std::string profile =
      "species.electrons={particle='electron', density='n0 * (1 + sin(2 * pi * x / L))', weight='n0 * "
      "debye^2 / 50'}";
  const std::string spike =
      "species.electrons={particle='electron', density='n0 * (x < debye && y < debye)', weight='n0 * debye^2 "
      "/ 1e4'}";
  for (const Overrides& keys : {Overrides{}, Overrides{rod}, Overrides{profile}, Overrides{spike},
                                Overrides{"numerics.precision=double", "output.particles={}"}}) {
    double early = 0;
    const Deck deck = parse_deck(thermal_deck({256, 256}), "deck.toml", keys,
                                 [&](const Problem& problem, const Findings& findings) {
                                   early = least_memory_bytes({problem, device()}, findings);
                                   return std::nullopt;
                                 });
    const double ratio = early / static_cast<double>(memory_bytes({deck.problem, device()}));
    EXPECT_LE(ratio, 1) << testing::PrintToString(keys);
    // The early estimate leaves out the table of a density that is masked by an object.
    EXPECT_GT(ratio, 0.5) << testing::PrintToString(keys);
  }
}

}  // namespace
}  // namespace tonks
