#include "io/output/numbered_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/text/files.hpp"

namespace tonks {

namespace fs = std::filesystem;

std::string numbered_name(const std::string& stem, i64 step, const std::string& extension) {
  return fmt::format("{}_{:06}.{}", stem, step, extension);
}

std::multimap<i64, fs::path> find_numbered(const fs::path& folder, const std::string& stem,
                                           std::initializer_list<std::string_view> extensions) {
  std::multimap<i64, fs::path> found;
  if (!fs::is_directory(folder)) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name =
        entry.path().extension() == kPartialSuffix ? entry.path().stem() : entry.path().filename();
    i64 step = -1;
    if (name.starts_with(stem + "_"))
      std::from_chars(name.data() + stem.size() + 1, name.data() + name.size(), step);
    const auto fits = [&](std::string_view extension) {
      return name == numbered_name(stem, step, std::string(extension));
    };
    if (step >= 0 && std::any_of(extensions.begin(), extensions.end(), fits))
      found.emplace(step, entry.path());
  }
  return found;
}

void drop_numbered(const std::multimap<i64, fs::path>& files, i64 from) {
  for (const auto& [step, file] : files) {
    if (step >= from || file.extension() == kPartialSuffix) fs::remove(file);
  }
}

}  // namespace tonks
