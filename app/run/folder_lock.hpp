#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/text/files.hpp"

namespace tonks {

/// Keeps other runs out of an output folder. The lock is a POSIX lock on a regular file, because NFS and
/// Lustre share such a lock between cluster nodes. The system releases the lock when the process ends for any
/// reason. So a lock file that a killed run has left is harmless.
class FolderLock {
 public:
  /// The folder must exist. Throws a UsageError if another run holds the lock.
  explicit FolderLock(std::filesystem::path folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the lock file.
  ~FolderLock();

  /// A warning if the lock could not be taken, for example because the file system has no locks.
  [[nodiscard]] const std::optional<std::string>& warning() const { return warning_; }
  /// Whether the path refers to a different folder than the locked folder.
  [[nodiscard]] bool is_replaced() const;

 private:
  [[noreturn]] void refuse() const;

  std::filesystem::path path_;
  Descriptor folder_;
  std::optional<Descriptor> file_;
  std::optional<std::string> warning_;
};

}  // namespace tonks
