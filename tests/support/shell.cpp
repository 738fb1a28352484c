#include "tests/support/shell.hpp"

#include <fmt/format.h>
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

Words on_ranks(int count, const Words& settings) {
  return settings + Words{"OMPI_ALLOW_RUN_AS_ROOT=1",
                          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                          "OMPI_MCA_mpi_yield_when_idle=1",
                          "OMPI_MCA_pml=ob1",
                          "OMPI_MCA_btl=self,vader",
                          "OMPI_MCA_btl_vader_single_copy_mechanism=none",
                          "OMPI_MCA_odls_base_sigkill_timeout=0",
                          "ASAN_OPTIONS=detect_leaks=0",
                          "timeout",
                          "--foreground",
                          "120",
                          "mpirun",
                          "--oversubscribe",
                          "--bind-to",
                          "none",
                          "-n",
                          std::to_string(count)};
}

Words on_rank(int rank, const std::string& command) {
  return {"sh", "-c",
          fmt::format("if [ $OMPI_COMM_WORLD_RANK = {} ]; then {}; fi; exec \"$@\"", rank, command), "sh"};
}

Words with_keys(Words words, const Overrides& keys) {
  for (const std::string& key : keys) words.insert(words.end(), {"--set", key});
  return words;
}

}  // namespace tonks
