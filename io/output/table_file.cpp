#include "io/output/table_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "io/files.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

std::string rearranged(const std::string& row, const std::vector<std::size_t>& places) {
  const std::vector<std::string> cells = split(row, ',');
  std::string result;
  for (const std::size_t place : places)
    result.append(result.empty() ? "" : ",") += place < cells.size() ? cells[place] : "nan";
  return result;
}

}  // namespace

fs::path TableFile::former(const fs::path& file, i64 step) {
  return fs::path(file).replace_filename(fmt::format("{}_before_{:06}.csv", file.stem().string(), step));
}

TableFile::TableFile(fs::path file, const std::string& header, std::optional<i64> resumed,
                     const std::function<void(const std::string&)>& use)
    : file_(std::move(file)) {
  std::ifstream old(resumed ? file_ : fs::path(), std::ios::binary);
  std::string row;
  std::vector<std::size_t> places;
  if (std::getline(old, row) && row != header) {
    const std::vector<std::string> names = split(row, ',');
    for (const std::string& name : split(header, ','))
      places.push_back(std::find(names.begin(), names.end(), name) - names.begin());
    fs::copy_file(file_, former(file_, resumed.value_or(0)), fs::copy_options::skip_existing);
  }
  replace_file(file_, [&](const fs::path& partial) {
    std::ofstream copy(partial, std::ios::binary);
    copy << header << '\n';
    // A row without its end was cut off.
    for (i64 step = 0; std::getline(old, row) && !old.eof() &&
                       std::from_chars(row.data(), row.data() + row.size(), step).ec == std::errc() &&
                       step < resumed;) {
      copy << (places.empty() ? row : rearranged(row, places)) << '\n';
      if (use) use(row);
    }
    copy.close();
    if (!copy) throw_file_error("write", file_);
    if (resumed) sync_file(partial);
  });
  stream_.rdbuf()->pubsetbuf(nullptr, 0);  // so that a row is never written in two parts
  stream_.open(file_, std::ios::binary | std::ios::app);
  flush();
}

void TableFile::flush() {
  if (access(file_.c_str(), F_OK) != 0) throw_file_error("write", file_);
  const auto size = fs::file_size(file_);
  if (!stream_.write(pending_.data(), std::ssize(pending_)).flush()) {
    const int cause = errno;
    std::error_code ignored;
    fs::resize_file(file_, size, ignored);
    errno = cause;
    throw_file_error("write", file_);
  }
  pending_.clear();
}

void TableFile::sync() {
  flush();
  sync_file(file_);
}

}  // namespace tonks
