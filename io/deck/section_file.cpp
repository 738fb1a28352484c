// Finds the data files that a deck names.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/hash.hpp"
#include "io/deck/section.hpp"
#include "io/output/folder.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// The name of the source file. If this name is already in use, a number is put in front.
std::string name_of_copy(const fs::path& source, const Reading& reading) {
  const std::vector<NamedFile>& others = reading.files;
  const bool has_cycles = static_cast<bool>(reading.document.root().at_path("output.cycles"));
  const std::string own = source.filename().string();
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? own : fmt::format("{}_{}", number, own);
    const auto same = [&](const NamedFile& other) { return lower_case(other.copy) == lower_case(name); };
    if (has_cycles && lower_case(name) == kCycleFile) continue;
    if (!is_output_name(name) && std::none_of(others.begin(), others.end(), same)) return name;
  }
}

/// Like `fingerprint_of`, but eight times as fast. It serves the files of tables, which can have gigabytes.
/// Checkpoints store this hash, so it must be the same in every release.
u64 fingerprint_of_words(std::string_view text) {
  u64 hash = fingerprint_of(text.substr(text.size() / 8 * 8));
  for (u64 word = 0; text.size() >= 8; text.remove_prefix(8)) {
    std::memcpy(&word, text.data(), 8);
    hash = mix(hash ^ word);
  }
  return hash;
}

}  // namespace

const NamedFile* Section::file(const std::string& key) const {
  const Entry entry = (*this)[key];
  const std::string name = entry.text();
  if (!entry.is_valid()) return nullptr;
  std::vector<fs::path> places = data_places(name);
  places.insert(places.begin(), reading_->document.file().parent_path() / name);
  const auto found = std::find_if(places.begin(), places.end(), [](const fs::path& place) {
    std::error_code absent;
    return fs::is_regular_file(place, absent);
  });
  if (found == places.end() || name.find('\0') != std::string::npos) {
    entry.fail(
        fmt::format("there is no file '{}'{}. Put it beside the deck, or into a folder of TONKS_DATA_PATH. A "
                    "path has / between its parts.",
                    places.front().string(), places.size() > 1 ? ", nor one in TONKS_DATA_PATH" : ""));
    return nullptr;
  }
  try {
    const bool is_known = std::ranges::count(reading_->files, *found, &NamedFile::source) > 0;
    return &add_file(key, *found, is_known ? "" : read_file(*found, kLargestDataFile));
  } catch (const std::runtime_error& fault) {
    entry.fail(fault.what());
    return nullptr;
  }
}

const NamedFile& Section::add_file(const std::string& key, const fs::path& source, std::string text) const {
  std::vector<NamedFile>& files = reading_->files;
  auto file = std::ranges::find(files, source, &NamedFile::source);
  if (file == files.end()) {
    const u64 fingerprint =
        path_.starts_with("table.") || path_ == "start" ? fingerprint_of_words(text) : fingerprint_of(text);
    file = files.insert(file, {source, name_of_copy(source, *reading_), std::move(text), fingerprint});
  }
  table_->insert_or_assign(key, file->copy);
  reading_->canonical_values[table_->get(key)] = std::to_string(file->fingerprint);
  return *file;
}

}  // namespace tonks
