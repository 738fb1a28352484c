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
std::string name_of_copy(const fs::path& source, const std::vector<NamedFile>& others) {
  const std::string own = source.filename().string();
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? own : fmt::format("{}_{}", number, own);
    const auto same = [&](const NamedFile& other) { return lower_case(other.copy) == lower_case(name); };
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
  std::vector<NamedFile>& files = reading_->files;
  auto file =
      std::find_if(files.begin(), files.end(), [&](const NamedFile& one) { return one.source == *found; });
  try {
    constexpr std::size_t kLargest = 8000000000;
    if (file == files.end()) {
      std::string text = read_file(*found, kLargest);
      const u64 fingerprint = path_.starts_with("table.") ? fingerprint_of_words(text) : fingerprint_of(text);
      file = files.insert(file, {*found, name_of_copy(*found, files), std::move(text), fingerprint});
    }
  } catch (const std::runtime_error& fault) {
    entry.fail(fault.what());
    return nullptr;
  }
  table_->insert_or_assign(key, file->copy);
  reading_->canonical_values[table_->get(key)] = std::to_string(file->fingerprint);
  return &*file;
}

}  // namespace tonks
