// What is too large is refused before it does harm, and what is not is estimated well.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "tests/support/busy_run.hpp"
#include "tests/support/shell.hpp"

namespace tonks {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += fmt::format(fmt::runtime(text), i);
  return all;
}

TEST(Limit, EachIsRefusedUnderACapOnMemory) {
  const Words capped = kCanCapMemory ? with_ulimit("-v 1000000") : Words{};
  const std::string deck = thermal_deck({16});
  std::string chain;
  for (int i = 0; i < 5000; ++i) chain += fmt::format("c{} = 'c{}'\n", i, i + 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {repeated("# a comment\n", 100000), "the limit for such a file is 1"},
      {"a = " + repeated("[", 100000), "nested"},
      {"a = " + repeated("{{a=", 100000), "nested"},
      {repeated("'='.", 100000) + "a = 1", "a key has 64 parts at most"},
      {"[constants]\n" + repeated("a{} = 1\n", 20000), "10000 keys at most"},
      {deck + repeated("[species.s{}]\nparticle = 'proton'\nweight = 1\n", 2000), "with its defaults"},
      {"[constants]\n" + chain, "a chain of constants has 200 links"},
      {deck + repeated("a{} = 1\n", 5000), "100 errors or more"},
      {deck + "drift = ['" + repeated("1+", 100000) + "1', 0, 0]", "characters"},
      {deck + "drift = ['" + repeated("(x+", 900) + "1" + repeated(")", 900) + "', 0, 0]", "drift"},
      {thermal_deck({100000, 100000}), "fewer than 2³¹ nodes"},
      {deck + "[species.more]\nparticle='electron'\ndensity=1\nper_cell=1e12", "per_cell"}};
  for (const auto& [text, message] : cases)
    Shell(text).expect_refused({"run", "plasma.toml", "--device", "cpu"}, message, capped);
  Shell().expect_refused({"run", "/dev/zero", "--device", "cpu"}, "the limit for such a file is 1", capped);
  if (kCanCapMemory)
    Shell(thermal_deck({3000, 3000}))
        .expect_refused({"run", "plasma.toml", "--device", "cpu"}, "GB of memory, and", capped);
}

class Estimate : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Estimate);

TEST_P(Estimate, OfMemoryIsWithin15PerCentOfThePeak) {
  const Overrides walls{"boundary={x_low.field='conductor', x_high={field='conductor', floating=true}}"};
  const Overrides open{
      "fields={}",
      "boundary={x_low.field='open', x_high.field='open', y_low.field='open', y_high.field='open'}"};
  const Overrides object{"object.rod={inside='(x / L - 0.5)^2 + (y / L - 0.5)^2 < 0.01'}"};
  const Overrides files{"output={particles.every=1, fields={average=2, moments=['temperature']}}",
                        "numerics.precision=double"};
  const Overrides gas{
      "gas.g={mass='39.95 amu', temperature='300 K', pressure='1 Pa'}", "numerics.shape=3",
      "collisions.c={species='electrons', gas='g', process.p={kind='elastic', formula=1e-19}}"};
  const std::vector<std::pair<std::vector<int>, Overrides>> cases{
      {{30000}, {}},        {{256, 256}, {}},    {{256, 256}, walls}, {{256, 256}, open},
      {{256, 256}, object}, {{256, 256}, files}, {{40, 40, 40}, gas}, {{40, 40, 40}, walls + object}};
  for (const auto& [cells, more] : cases) {
    for (const char* per_cell : {"species.electrons.per_cell=1", "species.electrons.per_cell=20"}) {
      const Overrides overrides = more + Overrides{per_cell, "time.steps=2"};
      const double peak = std::stod(recorded(run_deck(thermal_deck(cells), overrides), "peak_bytes"));
      const Problem problem = thermal_problem(cells, overrides);
      EXPECT_NEAR(static_cast<double>(memory_bytes({problem, device()})) / peak, 1, 0.15)
          << testing::PrintToString(overrides);
    }
  }
}

}  // namespace
}  // namespace tonks
