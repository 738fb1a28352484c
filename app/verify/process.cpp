#include "app/verify/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "io/files.hpp"

namespace tonks {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "tonks-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_file_error("make", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Child::Child(const std::vector<std::string>& command, const fs::path& folder) {
  const auto check = [&](int error) {
    errno = error;
    if (error != 0) throw_file_error("run", command.front());
  };
  const fs::path out = streams_.path() / "out";
  const fs::path err = streams_.path() / "err";
  posix_spawn_file_actions_t actions;
  check(posix_spawn_file_actions_init(&actions));
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  check(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600));
  check(posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600));
  check(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()));

  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  check(posix_spawnp(&process_, arguments.front(), &actions, nullptr, arguments.data(), environ));
}

Child::~Child() {
  send(SIGKILL);
  if (process_ > 0) waitpid(process_, nullptr, 0);
}

void Child::send(int signal) const {
  if (process_ > 0) kill(process_, signal);
}

Outcome Child::wait() {
  int status = 0;
  while (waitpid(process_, &status, 0) < 0) {
    if (errno != EINTR) throw_file_error("wait for", "a program");
  }
  process_ = 0;
  constexpr std::size_t kLongest = 1 << 26;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_.path() / "out", kLongest), read_file(streams_.path() / "err", kLongest)};
}

}  // namespace tonks
