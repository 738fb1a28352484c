#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "app/run/stopwatch.hpp"
#include "io/text/files.hpp"

namespace tonks {

Shell::Shell(const std::string& deck) { write_file(path() / "plasma.toml", deck); }

Child Shell::start(const Words& arguments, const Words& environment) const {
  return {Words{"env"} + environment + Words{beside_program("tonks")} + arguments, path()};
}

void Shell::expect_refused(const Words& arguments, const std::string& message,
                           const Words& environment) const {
  const auto entries = [&] { return std::distance(std::filesystem::directory_iterator(path()), {}); };
  const auto before = entries();
  const Outcome outcome = (*this)(arguments, environment);
  EXPECT_EQ(outcome.status, 2) << message;
  EXPECT_THAT(outcome.err, testing::HasSubstr(message));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(entries(), before) << "something was written";
}

void await(const std::function<bool()>& condition) {
  for (const Stopwatch watch; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
    ASSERT_LT(watch.seconds(), 30) << "it never happened";
}

Words with_ulimit(const std::string& limit) {
  return {"sh", "-c", "ulimit " + limit + " && exec \"$@\"", "sh"};
}

Words with_failing(const std::string& calls, const std::string& files) {
  return {"LD_PRELOAD=" + beside_program("libtonks-failing-calls.so").string(), "FAILING_CALLS=" + calls,
          "FAILING_FILES=" + files, "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"};
}

}  // namespace tonks
