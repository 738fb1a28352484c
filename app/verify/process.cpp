#include "app/verify/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

Outcome run_program(const std::vector<std::string>& command, const fs::path& folder) {
  const auto check = [&](int error) {
    errno = error;
    if (error != 0) throw_file_error("run", command.front());
  };
  const ScratchFolder streams;
  const fs::path out = streams.path() / "out";
  const fs::path err = streams.path() / "err";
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
  pid_t child = 0;
  check(posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) check(errno == EINTR ? 0 : errno);
  constexpr std::size_t kLongest = 1 << 26;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out, kLongest),
          read_file(err, kLongest)};
}

fs::path beside_program(const std::string& name) {
  return fs::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace tonks
