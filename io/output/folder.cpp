#include "io/output/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "core/base/error.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/impact_file.hpp"
#include "io/output/openpmd.hpp"
#include "io/output/run_record.hpp"
#include "io/output/series.hpp"
#include "io/output/track_files.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 3> kFiles{kHistoryFile, kDeckFile, kRecordFile};
constexpr std::array kFolders{kCheckpointFolder, "fields",     kSeriesGroups[0], kSeriesGroups[1],
                              kSeriesGroups[2],  kTrackFolder, kOpenPmdFolder};

/// Adds the files that tonks-plot has written. They would be misleading next to the results of another run.
void add_plots(const fs::path& folder, std::vector<fs::path>& found) {
  std::ifstream report(folder / "report.html");
  std::string line;
  if (!std::getline(std::getline(report, line), line) || line != "<!-- Written by Tonks. -->") return;
  for (std::ifstream listing(folder / "plots/index.txt"); std::getline(listing, line);) {
    const fs::path file = folder / "plots" / fs::path(line).filename();
    if (fs::is_regular_file(file)) found.push_back(file);
  }
  found.insert(found.end(), {folder / "plots/index.txt", folder / "report.html"});
}

/// The checkpoints, the series and the openPMD files of a folder, which are recognised by their names. A
/// series counts if the run will write it, or if Tonks wrote its index.
std::vector<fs::path> find_numbered_results(const fs::path& folder, const std::vector<std::string>& planned) {
  // The checkpoints come first, because they are useless without the earlier results.
  std::vector<fs::path> found = find_checkpoints(folder, true);
  const auto add_series = [&](const fs::path& series) {
    const std::string index = series.string() + ".pvd";
    if (std::ranges::count(planned, index) == 0 && !Series::is_own_index(folder / index)) return;
    const std::vector<fs::path> files =
        Series::find_files((folder / series).parent_path(), series.filename());
    found.insert(found.end(), files.begin(), files.end());
  };
  add_series("fields");
  for (const auto& entry : find_openpmd(folder)) found.push_back(entry.second);
  for (const char* group : kSeriesGroups) {
    if (!fs::exists(folder / group)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / group)) {
      if (entry.is_directory()) add_series(group / entry.path().filename());
    }
  }
  return found;
}

bool is_cycle_table(const fs::path& file) {
  const std::vector<std::string> header = CsvReader(file).header();
  return !header.empty() && header.front() == "cycle" && header.back() == "energy_residual";
}

/// The planned track files that belong to the run in the folder, although run.json may not list them. A
/// resumed run cannot add tracks, so all its track files are its own. If run.json is lost, a table is also
/// recognised by its header, and so is cycles.csv.
std::vector<std::string> own_tables(const fs::path& folder, const std::vector<std::string>& planned,
                                    bool resumes) {
  const bool unrecorded = !is_run_record(folder / kRecordFile);
  std::vector<std::string> names;
  for (const fs::path name : planned) {
    if (name == kCycleFile && unrecorded && is_cycle_table(folder / name)) names.push_back(name);
    if (name.parent_path() != kTrackFolder) continue;
    if (resumes || (unrecorded && TrackFiles::is_table((folder / name).replace_extension("csv"))))
      names.push_back(name);
  }
  return names;
}

/// The files that earlier runs have left in a folder, in the order in which to remove them.
std::vector<fs::path> find_results(const fs::path& folder, const std::vector<std::string>& planned,
                                   bool resumes) {
  if (!holds_run(folder)) return {};
  std::vector<fs::path> found = find_numbered_results(folder, planned);
  add_plots(folder, found);
  // run.json comes last, so that a partly cleared folder is still recognised as the output of a run.
  std::vector<std::string> names = recorded_files(folder / kRecordFile);
  for (const std::string& name : own_tables(folder, planned, resumes)) names.push_back(name);
  names.insert(names.end(), kFiles.begin(), kFiles.end());
  for (const std::string& name : names) {
    for (const fs::path& file : {folder / name, folder / (name + std::string(kPartialSuffix))}) {
      if (fs::exists(fs::symlink_status(file))) found.push_back(file);
    }
  }
  return found;
}

void remove_if_empty(const fs::path& folder) {
  if (fs::is_directory(fs::symlink_status(folder)) && fs::is_empty(folder)) fs::remove(folder);
}

/// A file of the user that has the name of a copy is never replaced. It must have the same contents as the
/// copy.
std::vector<const NamedFile*> files_to_copy(const fs::path& folder, const std::vector<NamedFile>& files,
                                            const std::vector<fs::path>& results) {
  std::vector<const NamedFile*> wanted;
  for (const NamedFile& file : files) {
    const fs::path copy = folder / file.copy;
    if (!fs::exists(fs::symlink_status(copy)) || std::count(results.begin(), results.end(), copy) > 0) {
      wanted.push_back(&file);
    } else if (!holds_text(copy, file.text)) {
      throw UsageError(printable(
          fmt::format("the run's copy of '{}' would replace '{}'. Move that, or choose another --output.",
                      file.source.string(), copy.string())));
    }
  }
  return wanted;
}

[[noreturn]] void refuse_folder(const fs::filesystem_error& fault) {
  throw UsageError(fmt::format("cannot use '{}' for the output: {}. Choose another --output.",
                               printable(fault.path1().string()), fault.code().message()));
}

void require_no_file_at(const fs::path& folder) {
  if (!fs::exists(folder) || fs::is_directory(folder)) return;
  throw UsageError(fmt::format("'{}' is a file, where the output needs a folder. Choose another --output.",
                               printable(folder.string())));
}

/// Refuses a folder with a file of the user that this run, or a later --resume or --overwrite, would replace.
void protect_user_files(const fs::path& folder, const std::vector<std::string>& planned,
                        const std::vector<fs::path>& results) {
  const auto refuse = [](const fs::path& file) {
    throw UsageError(fmt::format(
        "the run would replace '{}', which is not from a run. Move it, or choose another --output.",
        printable(file.string())));
  };
  std::vector<std::string> names = planned;
  names.insert(names.end(), kFiles.begin(), kFiles.end());
  for (const std::string& name : names) {
    if (fs::exists(fs::symlink_status(folder / name)) && std::ranges::count(results, folder / name) == 0)
      refuse(folder / name);
  }
  if (holds_run(folder)) return;
  std::vector<fs::path> files = find_numbered_results(folder, planned);
  // A run that is killed at its start can leave a partial run.json, and nothing else.
  std::erase(names, kRecordFile);
  for (const std::string& name : names) files.push_back(folder / (name + std::string(kPartialSuffix)));
  for (const fs::path& file : files) {
    const fs::file_status status = fs::symlink_status(file);
    if (fs::exists(status) && !fs::is_directory(status)) refuse(file);
  }
}

std::vector<const NamedFile*> claim(const fs::path& folder, const std::vector<std::string>& planned,
                                    Results found, const std::vector<NamedFile>& files) {
  const std::string shown = printable(folder.string());
  create_output_folder(folder);
  for (const char* name : kFolders) require_no_file_at(folder / name);
  if (access(folder.c_str(), W_OK | X_OK) != 0) throw_file_error("write into", folder);
  for (const fs::path name : planned) {
    if (name.parent_path() == kImpactFolder) require_no_file_at(folder / kImpactFolder);
    if (name.extension() == ".pvd") require_no_file_at((folder / name).replace_extension());
  }
  const std::vector<fs::path> results = find_results(folder, planned, found == Results::keep);
  protect_user_files(folder, planned, results);
  if (!results.empty() && found == Results::refuse) refuse_results(folder);
  std::vector<const NamedFile*> copies = files_to_copy(folder, files, results);
  if (found == Results::keep) return copies;
  for (const fs::path& file : results) fs::remove(file);
  for (const fs::path& file : results) {
    if (file.filename() == "index.txt") remove_if_empty(folder / "plots");
    if (file.extension() == ".pvd") remove_if_empty(file.parent_path() / file.stem());
  }
  for (const char* name : kFolders) remove_if_empty(folder / name);
  remove_if_empty(folder / kImpactFolder);
  return copies;
}

}  // namespace

ReservedDiskSpace::ReservedDiskSpace(const fs::path& folder) : file_(folder, O_TMPFILE | O_WRONLY) {
  // If the reservation fails, the run continues without it.
  if (file_.number() >= 0) posix_fallocate(file_.number(), 0, 1 << 16);
}

void create_output_folder(const fs::path& folder) try {
  require_no_file_at(folder);
  fs::create_directories(folder);
} catch (const fs::filesystem_error& fault) {
  refuse_folder(fault);
}

void remove_plots(const fs::path& folder) {
  std::vector<fs::path> plots;
  add_plots(folder, plots);
  for (const fs::path& file : plots) fs::remove(file);
  if (!plots.empty()) remove_if_empty(folder / "plots");
}

void refuse_results(const fs::path& folder) {
  throw UsageError(
      fmt::format("'{}' already holds results. Add --resume to go on, --overwrite to replace them, or choose "
                  "another --output.",
                  printable(folder.string())));
}

bool holds_run(const fs::path& folder) {
  return is_run_record(folder / kRecordFile) || !find_checkpoints(folder).empty();
}

bool is_output_name(const std::string& name) {
  std::string plain = lower_case(name);
  if (plain.ends_with(kPartialSuffix)) plain.resize(plain.size() - kPartialSuffix.size());
  return plain == "fields.pvd" || plain == kLockFile ||
         std::count(kFiles.begin(), kFiles.end(), plain) +
                 std::count(kFolders.begin(), kFolders.end(), plain) >
             0;
}

std::vector<const NamedFile*> claim_folder(const fs::path& folder, const std::vector<std::string>& planned,
                                           Results found, const std::vector<NamedFile>& files) try {
  return claim(folder, planned, found, files);
} catch (const fs::filesystem_error& fault) {
  refuse_folder(fault);
} catch (const std::runtime_error& fault) {
  throw UsageError(fault.what());
}

}  // namespace tonks
