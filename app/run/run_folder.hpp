#pragma once

#include "app/run/folder_lock.hpp"
#include "app/run/resume.hpp"
#include "app/run/run.hpp"
#include "io/output/folder.hpp"

namespace tonks {

/// The output folder of a run, and its run.json. Only the first rank has one.
class RunFolder {
 public:
  /// Creates and locks the folder.
  explicit RunFolder(const RunOptions& options);

  /// Makes room for the results, or throws a UsageError. Adds the warnings about the folder to the deck.
  void claim(Deck& deck, const Resumption& from);
  /// Lists the files of the run in its record, and writes run.json.
  void open(const Deck& deck, RunRecord& record);
  /// Writes the deck and its data files.
  void store(const Deck& deck);
  void close(RunRecord& record, const char* status);
  /// Like `close`, unless another run has replaced the folder.
  void record_failure(RunRecord& record);

 private:
  const RunOptions& options_;
  const std::filesystem::path& path_;
  FolderLock lock_;
  std::optional<i64> resumed_;
  std::vector<const NamedFile*> copies_;
  std::vector<std::string> backups_;
  std::optional<ReservedDiskSpace> reserved_space_;
};

}  // namespace tonks
