#include "app/run/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/base/error.hpp"
#include "io/output/folder.hpp"
#include "io/text/strings.hpp"

namespace tonks {

FolderLock::FolderLock(std::filesystem::path folder)
    : path_(std::move(folder)), folder_(path_, O_RDONLY | O_DIRECTORY) {
  // A POSIX lock does not separate two runs in one process, and a run of an older release locks only the
  // folder.
  if (flock(folder_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) refuse();
  const std::filesystem::path file = path_ / kLockFile;
  const int number = file_.emplace(file, O_RDWR | O_CREAT | O_NOFOLLOW).number();
  if (number >= 0 && lockf(number, F_TLOCK, 0) == 0) {
    // Another run may have ended and removed the file after it was opened here.
    if (!is_open_as(number, file)) refuse();
    return;
  }
  if (number >= 0 && (errno == EAGAIN || errno == EACCES)) refuse();
  const std::string cause = std::generic_category().message(errno);
  warning_ =
      fmt::format("cannot lock '{}': {}. Make sure that no run on another machine writes into this folder.",
                  printable(file.string()), cause);
}

FolderLock::~FolderLock() {
  // A lock file is empty. A file with contents belongs to the user.
  if (file_ && lseek(file_->number(), 0, SEEK_END) == 0) unlinkat(folder_.number(), kLockFile, 0);
}

void FolderLock::refuse() const {
  throw UsageError(fmt::format("another run is writing into '{}'. Wait for it, or choose another --output.",
                               printable(path_.string())));
}

bool FolderLock::is_replaced() const {
  return folder_.number() >= 0 && std::filesystem::exists(path_) && !is_open_as(folder_.number(), path_);
}

}  // namespace tonks
