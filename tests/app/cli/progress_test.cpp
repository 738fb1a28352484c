#include "app/cli/progress.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "app/cli/work_estimate.hpp"
#include "io/text/strings.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

/// What is shown of 1000 steps with a million particles.
std::string shown(int columns, double seconds_per_step) {
  std::ostringstream stream;
  {
    Progress progress(stream, columns, 1000, [](i64 step) { return static_cast<double>(step); });
    for (i64 step = 0; step <= 1000; ++step)
      progress.update(step, step * 1000000, static_cast<double>(step) * seconds_per_step);
  }
  return stream.str();
}

TEST(Progress, ALogGetsAPlainLineForEachTenth) {
  const std::string log = shown(0, 0.5);
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 10);
  EXPECT_EQ(log.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_THAT(log, testing::HasSubstr(" 40 %  step 400/1000  2.00e+06 particle-steps/s  5 min 00 s left\n"));
}

TEST(Progress, ALogGetsNothingOfAShortRunAndSomethingEveryTenMinutesOfALongOne) {
  EXPECT_EQ(shown(0, 1e-4), "");
  const std::string log = shown(0, 60);
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 100);
}

TEST(Progress, TheTimeLeftAllowsForAnAverageThatStartsLateAndThenFollowsItsTrueCost) {
  const Problem problem = thermal_problem(
      {8, 8}, {"time.steps=1000", "output.fields={every=1000, average=300, moments=['temperature']}"});
  const auto work = [&](i64 step) { return work_before(problem, false, step); };
  EXPECT_EQ(work(700), 700);
  const double sampled = work(1000) - work(999);
  EXPECT_GT(sampled, 3);
  EXPECT_NEAR(work(1000), 700 + 300 * sampled, 1e-6);

  // A plain step takes a second, and a sampled step ten.
  std::ostringstream stream;
  Progress progress(stream, 0, 1000, work);
  for (i64 step = 0; step <= 1000; ++step)
    progress.update(step, step, static_cast<double>(step + 9 * std::max<i64>(step - 700, 0)));
  EXPECT_THAT(stream.str(), testing::HasSubstr("step 500/1000  1.00e+00 particle-steps/s  " +
                                               duration_text(200 + 300 * sampled) + " left"));
  EXPECT_THAT(stream.str(), testing::ContainsRegex("step 900/1000 [^\n]* 16 min 40 s left"));
}

TEST(Progress, ATerminalGetsABarThatFitsAndIsTakenAway) {
  for (const int columns : {30, 80, 200}) {
    const std::vector<std::string> frames = split(shown(columns, 0.5), '\r');
    EXPECT_EQ(frames.size(), 1002);
    for (const std::string& frame : frames) ASSERT_LT(frame.size(), columns + 3);
    EXPECT_EQ(frames.back(), "\x1b[K");
  }
  EXPECT_THAT(shown(88, 0.5), testing::HasSubstr("[##########          ] 50 %"));
}

}  // namespace
}  // namespace tonks
