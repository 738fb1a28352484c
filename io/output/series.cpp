#include "io/output/series.hpp"

#include <fmt/format.h>

#include <fstream>

#include "io/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// Tells this program's indexes from a user's own.
constexpr std::string_view kHead = "<?xml version=\"1.0\"?>\n<!-- Written by Tonks. -->\n";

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

}  // namespace

Series::Series(fs::path parent, std::string name, std::string extension)
    : parent_(std::move(parent)), name_(std::move(name)), extension_(std::move(extension)) {
  fs::create_directories(parent_ / name_);
  write_index();
  index_due_ = {};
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
  entries_ += fmt::format("    <DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", time, file);
  if (std::chrono::steady_clock::now() >= index_due_) write_index();
}

void Series::write_index() {
  write_file(
      index(),
      fmt::format(
          "{}<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n{}  </Collection>\n</VTKFile>\n",
          kHead, entries_));
  // Writing it for every file would take a time that grows with the square of their number.
  index_due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
}

}  // namespace tonks
