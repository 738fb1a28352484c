#include "io/output/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <vector>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/output/series.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// What runs have left in a folder, with the files of a subfolder before the subfolder.
std::vector<fs::path> find_results(const fs::path& folder) {
  std::vector<fs::path> found = Series::find_files(folder, "fields");
  for (const char* group : kSeriesGroups) {
    if (!fs::exists(folder / group)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / group)) {
      if (!entry.is_directory()) continue;
      const std::vector<fs::path> files = Series::find_files(folder / group, entry.path().filename());
      found.insert(found.end(), files.begin(), files.end());
    }
  }
  // The record goes last, so that a folder that was only partly cleared is still known as a run's.
  for (const std::string name : {"history.csv", "deck.toml", "run.json"}) {
    for (const fs::path& file : {folder / name, folder / (name + std::string(kPartialSuffix))}) {
      if (fs::exists(fs::symlink_status(file))) found.push_back(file);
    }
  }
  return found;
}

void remove_if_empty(const fs::path& folder) {
  if (fs::is_directory(fs::symlink_status(folder)) && fs::is_empty(folder)) fs::remove(folder);
}

void claim(const fs::path& folder, const fs::path& deck, bool overwrite) {
  const std::string shown = printable(folder.string());
  for (const fs::path& needed :
       {folder, folder / "fields", folder / kSeriesGroups[0], folder / kSeriesGroups[1]}) {
    if (fs::exists(needed) && !fs::is_directory(needed)) {
      throw UsageError(
          fmt::format("'{}' is a file, where the output needs a folder. Choose another --output.",
                      printable(needed.string())));
    }
  }
  fs::create_directories(folder);
  if (access(folder.c_str(), W_OK | X_OK) != 0) throw_file_error("write into", folder);
  if (!fs::exists(folder / "run.json") && fs::exists(folder / "deck.toml") &&
      fs::equivalent(deck, folder / "deck.toml")) {
    throw UsageError(
        fmt::format("a run into '{}' would replace the deck itself. Choose another --output.", shown));
  }
  const std::vector<fs::path> results = find_results(folder);
  if (!results.empty() && !overwrite) {
    throw UsageError(fmt::format(
        "'{}' already holds results. Add --overwrite to replace them, or choose another --output.", shown));
  }
  for (const fs::path& file : results) fs::remove(file);
  for (const fs::path& file : results) {
    if (file.extension() == ".pvd") remove_if_empty(file.parent_path() / file.stem());
  }
  for (const char* group : kSeriesGroups) remove_if_empty(folder / group);
}

}  // namespace

void claim_folder(const fs::path& folder, const fs::path& deck, bool overwrite) try {
  claim(folder, deck, overwrite);
} catch (const fs::filesystem_error& fault) {
  throw UsageError(fmt::format("cannot use '{}' for the output: {}. Choose another --output.",
                               printable(fault.path1().string()), fault.code().message()));
} catch (const std::runtime_error& fault) {
  throw UsageError(fault.what());
}

}  // namespace tonks
