#include "app/cli/progress.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// What is shown of 1000 steps with a million particles.
std::string shown(int columns, double seconds_per_step) {
  std::ostringstream stream;
  {
    Progress progress(stream, columns, 1000);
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
