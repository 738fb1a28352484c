#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/data/named_file.hpp"
#include "io/text/files.hpp"

namespace tonks {

/// A run writes its record first, so without that or a checkpoint the files are somebody else's.
bool holds_run(const std::filesystem::path& folder);

/// Whether a run may write something of this name at the top of its folder.
bool is_output_name(const std::string& name);

/// Keeps other runs out of a folder, until the process ends in any way.
class FolderLock {
 public:
  /// Does nothing if this has the folder already, or there is none. Throws a UsageError if another run has
  /// it.
  void take(const std::filesystem::path& folder);
  /// Whether another folder has taken the name of the one that this holds.
  [[nodiscard]] bool is_replaced(const std::filesystem::path& folder) const;

 private:
  std::optional<Descriptor> folder_;
};

/// Holds a little of a folder's disk in a file without a name, so that a full disk still has room for
/// run.json.
class ReservedDiskSpace {
 public:
  explicit ReservedDiskSpace(const std::filesystem::path& folder);

 private:
  Descriptor file_;
};

/// What becomes of the results that a folder holds.
enum class Results { refuse, remove, keep };

/// Makes a folder ready for a run, whose indexes and tracks have the `planned` names. It removes only files
/// that this program writes. Throws a UsageError.
///
/// Returns those of the deck's `files` that the run is to copy, which are those that the folder lacks.
std::vector<const NamedFile*> claim_folder(const std::filesystem::path& folder,
                                           const std::vector<std::string>& planned, Results found,
                                           const std::vector<NamedFile>& files = {});

}  // namespace tonks
