// A library for LD_PRELOAD that makes system calls fail as they do on NFS or Lustre.
//
// FAILING_CALLS lists the calls: close, fsync, flock or lockf. FAILING_FILES is a pattern of the shell for
// the absolute paths of the files. The calls close and fsync report a full quota, and the locks report that
// the file system has none.
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace {

bool is_chosen(const char* call, int descriptor) {
  const char* calls = std::getenv("FAILING_CALLS");
  const char* files = std::getenv("FAILING_FILES");
  if (calls == nullptr || files == nullptr || std::strstr(calls, call) == nullptr) return false;
  std::array<char, 32> link{};
  std::array<char, PATH_MAX> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return readlink(link.data(), path.data(), path.size() - 1) > 0 && fnmatch(files, path.data(), 0) == 0;
}

/// Cuts a chosen file that is open for writing, as if its last data had not reached the server.
bool loses_data(int descriptor) {
  if (!is_chosen("close", descriptor) || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return false;
  std::ignore = ftruncate(descriptor, lseek(descriptor, 0, SEEK_END) / 2);
  return true;
}

int fail_with(int cause) {
  errno = cause;
  return -1;
}

template <class... Arguments>
int call_original(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library uses reserved names
extern "C" {

int close(int descriptor) {
  const bool fails = loses_data(descriptor);
  const int result = call_original("close", descriptor);
  return fails ? fail_with(EDQUOT) : result;
}

int fclose(FILE* stream) {
  const bool fails = loses_data(fileno(stream));
  const int result = call_original("fclose", stream);
  return fails ? fail_with(EDQUOT) : result;
}

int fsync(int descriptor) {
  return is_chosen("fsync", descriptor) ? fail_with(EDQUOT) : call_original("fsync", descriptor);
}

int flock(int descriptor, int operation) noexcept {
  return is_chosen("flock", descriptor) ? fail_with(ENOLCK) : call_original("flock", descriptor, operation);
}

int lockf(int descriptor, int command, off_t length) {
  return is_chosen("lockf", descriptor) ? fail_with(ENOLCK)
                                        : call_original("lockf", descriptor, command, length);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
