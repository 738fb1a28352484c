// The real program, from outside.
#pragma once

#include "tests/support/on_device.hpp"

namespace tonks {

using Words = std::vector<std::string>;

/// A folder with the deck plasma.toml, in which to call the program.
class Shell {
 public:
  explicit Shell(const std::string& deck = thermal_deck({16}));

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

  /// `environment` holds assignments, or a command that goes on to run its arguments.
  [[nodiscard]] Child start(const Words& arguments, const Words& environment = {}) const;
  Outcome operator()(const Words& arguments, const Words& environment = {}) const {
    return start(arguments, environment).wait();
  }

  void expect_refused(const Words& arguments, const std::string& message,
                      const Words& environment = {}) const;

 private:
  ScratchFolder folder_;
};

/// Returns when the condition holds, and fails the test after half a minute.
void await(const std::function<bool()>& condition);

/// An `environment` with a limit of the shell's, such as "-f 100".
Words with_ulimit(const std::string& limit);

/// An `environment` in which system calls fail for the files that match a pattern. See failing_calls.cpp.
Words with_failing(const std::string& calls, const std::string& files);

/// An `environment` that starts ranks on this machine, whoever runs the tests on however few cores. A hang
/// ends with status 124. Open MPI leaks, in modules that are gone by the time that a sanitizer looks.
Words on_ranks(int count, const Words& settings = {});

/// To follow that: a command of the shell's that one rank gives before it starts.
Words on_rank(int rank, const std::string& command);

/// Adds a `--set` for each key.
Words with_keys(Words words, const Overrides& keys);

/// Sanitizers reserve more addresses than any limit on memory allows.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kCanCapMemory = false;
#else
inline constexpr bool kCanCapMemory = true;
#endif

}  // namespace tonks
