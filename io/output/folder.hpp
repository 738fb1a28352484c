#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/data/named_file.hpp"
#include "io/text/files.hpp"

namespace tonks {

/// The file that a run locks in its output folder.
inline constexpr const char* kLockFile = ".tonks.lock";

inline constexpr const char* kHistoryFile = "history.csv";
inline constexpr const char* kCycleFile = "cycles.csv";
inline constexpr const char* kDeckFile = "deck.toml";
inline constexpr const char* kRecordFile = "run.json";

/// Whether a folder holds the output of a run. A run writes run.json first. So the files of a folder without
/// run.json and without a checkpoint belong to the user.
bool holds_run(const std::filesystem::path& folder);

/// Whether a run may write a file or folder of this name at the top level of its output folder.
bool is_output_name(const std::string& name);

/// Creates the output folder, unless it exists. Throws a UsageError.
void create_output_folder(const std::filesystem::path& folder);

/// Reserves a little disk space in an unnamed file. Releasing it lets run.json be written when the disk is
/// full.
class ReservedDiskSpace {
 public:
  explicit ReservedDiskSpace(const std::filesystem::path& folder);

 private:
  Descriptor file_;
};

/// Removes the files that tonks-plot has written into a folder.
void remove_plots(const std::filesystem::path& folder);

/// Throws the UsageError for a folder whose results the user has not asked to keep or to remove.
[[noreturn]] void refuse_results(const std::filesystem::path& folder);

/// What to do with the results that a folder already holds.
enum class Results { refuse, remove, keep };

/// Prepares a folder for a run. `planned` lists the names of the run's index files and track files. Removes
/// only files that Tonks writes. Throws a UsageError.
///
/// Returns the data files among `files` that the folder lacks. The run must copy them.
std::vector<const NamedFile*> claim_folder(const std::filesystem::path& folder,
                                           const std::vector<std::string>& planned, Results found,
                                           const std::vector<NamedFile>& files = {});

}  // namespace tonks
