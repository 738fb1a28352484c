#include "app/cli/process.hpp"

#include <boost/version.hpp>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/search_path.hpp>
#include <boost/process/v1/start_dir.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
namespace process = boost::process;
#endif

#include <csignal>

#include "io/text/files.hpp"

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

namespace {

std::string locate(const std::string& program) {
  std::string found =
      program.find('/') != std::string::npos ? program : process::search_path(program).string();
  if (found.empty()) throw std::runtime_error("cannot run '" + program + "': it is not on the PATH");
  return found;
}

}  // namespace

struct Child::Process : process::child {
  using child::child;
};

Child::Child(const std::vector<std::string>& command, const fs::path& folder)
    : process_(std::make_unique<Process>(
          locate(command.front()), process::args = std::vector(command.begin() + 1, command.end()),
          process::start_dir = folder.string(), process::std_out > (streams_.path() / "out").string(),
          process::std_err > (streams_.path() / "err").string())) {}

Child::~Child() = default;

void Child::send(int signal) const { kill(process_->id(), signal); }

bool Child::is_running() const { return process_->running(); }

Outcome Child::wait() {
  process_->wait();
  const int status = process_->native_exit_code();
  constexpr std::size_t kLongest = 1 << 26;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_.path() / "out", kLongest), read_file(streams_.path() / "err", kLongest)};
}

}  // namespace tonks
