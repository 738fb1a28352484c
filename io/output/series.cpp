#include "io/output/series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <map>

#include "io/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// Tells this program's indexes from a user's own.
constexpr std::string_view kHead = "<?xml version=\"1.0\"?>\n<!-- Written by Tonks. -->\n";

std::string index_text(const std::string& entries) {
  return fmt::format(
      "{}<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n{}  </Collection>\n</VTKFile>\n",
      kHead, entries);
}

bool is_own_index(const fs::path& file) {
  std::string head(kHead.size(), ' ');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return head == kHead;
}

bool is_step_file(std::string_view file, const std::string& name) {
  if (file.ends_with(kPartialSuffix)) file.remove_suffix(kPartialSuffix.size());
  if (!file.starts_with(name + "_") || !(file.ends_with(".vti") || file.ends_with(".vtp"))) return false;
  const std::string_view step = file.substr(name.size() + 1, file.size() - name.size() - 5);
  return step.size() >= 6 && step.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The files of steps among those of a series.
std::multimap<i64, fs::path> by_step(const fs::path& parent, const std::string& name) {
  std::multimap<i64, fs::path> files;
  for (const fs::path& file : Series::find_files(parent, name)) {
    const std::string text = file.filename();
    i64 step = 0;
    if (file.parent_path() == parent / name &&
        std::from_chars(text.data() + name.size() + 1, text.data() + text.size(), step).ec == std::errc())
      files.emplace(step, file);
  }
  return files;
}

void drop_of_series(const fs::path& parent, const std::string& name, i64 from, double time_step) {
  if (!is_own_index(parent / (name + ".pvd"))) return;
  // The index goes first, so that it never lists a file that is not there.
  write_file(parent / (name + ".pvd"), index_text(""));
  for (const auto& [step, file] : by_step(parent, name)) {
    if (step >= from || file.extension() == kPartialSuffix) fs::remove(file);
  }
  Series(parent, name, "", time_step).write_index();
}

}  // namespace

Series::Series(fs::path parent, std::string name, std::string extension, double time_step)
    : parent_(std::move(parent)), name_(std::move(name)), extension_(std::move(extension)) {
  fs::create_directories(parent_ / name_);
  for (const auto& [step, file] : time_step > 0 ? by_step(parent_, name_) : std::multimap<i64, fs::path>())
    list(static_cast<double>(step) * time_step, name_ + "/" + file.filename().string());
  write_index();
  index_due_ = {};
}

void Series::drop_from(const fs::path& folder, i64 step, double time_step) {
  drop_of_series(folder, "fields", step, time_step);
  for (const char* group : kSeriesGroups) {
    if (!fs::is_directory(folder / group)) continue;
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(folder / group), {})) {
      if (fs::is_directory(entry)) drop_of_series(folder / group, entry.filename(), step, time_step);
    }
  }
}

void Series::list(double time, const std::string& file) {
  entries_ += fmt::format("    <DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", time, file);
}

std::vector<fs::path> Series::find_files(const fs::path& parent, const std::string& name) {
  std::vector<fs::path> files;
  if (fs::is_directory(parent / name)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(parent / name)) {
      if (is_step_file(entry.path().filename().string(), name)) files.push_back(entry.path());
    }
  }
  for (const std::string& index : {name + ".pvd", name + ".pvd" + std::string(kPartialSuffix)}) {
    if (is_own_index(parent / index)) files.push_back(parent / index);
  }
  return files;
}

void Series::add(i64 step, double time, const std::function<void(const fs::path&)>& write) {
  const std::string file = fmt::format("{0}/{0}_{1:06}.{2}", name_, step, extension_);
  replace_file(parent_ / file, write);
  list(time, file);
  if (std::chrono::steady_clock::now() >= index_due_) write_index();
}

void Series::write_index() {
  write_file(index(), index_text(entries_));
  // Writing it for every file would take a time that grows with the square of their number.
  index_due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
}

}  // namespace tonks
