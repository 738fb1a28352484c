#include "io/output/series.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "io/output/numbered_files.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// Distinguishes an index that Tonks wrote from an index of the user.
constexpr std::string_view kHead = "<?xml version=\"1.0\"?>\n<!-- Written by Tonks. -->\n";

std::string index_text(const std::string& entries) {
  return fmt::format(
      "{}<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n{}  </Collection>\n</VTKFile>\n",
      kHead, entries);
}

std::multimap<i64, fs::path> by_step(const fs::path& parent, const std::string& name) {
  return find_numbered(parent / name, name, {"vti", "vtp"});
}

void drop_of_series(const fs::path& parent, const std::string& name, const Series::Restart& restart) {
  if (Series::is_own_index(parent / (name + ".pvd"))) Series(parent, name, "", restart);
}

}  // namespace

Series::Series(fs::path parent, std::string name, std::string extension,
               const std::optional<Restart>& restart)
    : parent_(std::move(parent)), name_(std::move(name)), extension_(std::move(extension)) {
  fs::create_directories(parent_ / name_);
  const auto files = restart ? by_step(parent_, name_) : std::multimap<i64, fs::path>();
  const Restart from = restart.value_or(Restart{});
  for (const auto& [step, file] : files) {
    if (step < from.step && file.extension() != kPartialSuffix)
      list(static_cast<double>(step) * from.time_step, name_ + "/" + file.filename().string());
  }
  // Write the index first, so that it never lists a missing file.
  write_index();
  drop_numbered(files, from.step);
  index_due_ = {};
}

void Series::drop_from(const fs::path& folder, const Restart& restart) {
  drop_of_series(folder, "fields", restart);
  for (const char* group : kSeriesGroups) {
    if (!fs::is_directory(folder / group)) continue;
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(folder / group), {})) {
      if (fs::is_directory(entry)) drop_of_series(folder / group, entry.filename(), restart);
    }
  }
}

bool Series::is_own_index(const fs::path& file) {
  std::string head(kHead.size(), ' ');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return head == kHead || (holds_text(file, "") && fs::is_directory(file.parent_path() / file.stem()));
}

void Series::list(double time, const std::string& file) {
  entries_ += fmt::format("    <DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", time, file);
}

std::vector<fs::path> Series::find_files(const fs::path& parent, const std::string& name) {
  std::vector<fs::path> files;
  for (const auto& entry : by_step(parent, name)) files.push_back(entry.second);
  for (const std::string& index : {name + ".pvd", name + ".pvd" + std::string(kPartialSuffix)}) {
    if (is_own_index(parent / index)) files.push_back(parent / index);
  }
  return files;
}

fs::path Series::add(i64 step, double time, const std::function<void(const fs::path&)>& write) {
  const std::string file = name_ + "/" + numbered_name(name_, step, extension_);
  replace_file(parent_ / file, write);
  list(time, file);
  if (std::chrono::steady_clock::now() >= index_due_) write_index();
  return parent_ / file;
}

void Series::write_index() {
  write_file(index(), index_text(entries_));
  // Rewriting the index for each of N files would take a time proportional to N².
  index_due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
}

}  // namespace tonks
