#include "io/output/table_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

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

/// Without what a spreadsheet adds. A line without its end was cut off, and does not count.
bool next_line(std::istream& lines, std::string& line) {
  if (!std::getline(lines, line) || lines.eof()) return false;
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  std::erase_if(line, [](char letter) { return letter == '\r' || letter == '"'; });
  return true;
}

void keep_former(const fs::path& file, i64 step) {
  if (fs::exists(TableFile::former(file, step))) return;
  replace_file(TableFile::former(file, step), [&](const fs::path& partial) {
    fs::copy_file(file, partial, fs::copy_options::overwrite_existing);
    sync_file(partial);
  });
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
  if (next_line(old, row) && row != header) {
    const std::vector<std::string> names = split(row, ',');
    for (const std::string& name : split(header, ','))
      places.push_back(std::find(names.begin(), names.end(), name) - names.begin());
    keep_former(file_, resumed.value_or(0));
  }
  replace_file(file_, [&](const fs::path& partial) {
    std::ofstream copy(partial, std::ios::binary);
    copy << header << '\n';
    while (next_line(old, row)) {
      i64 step = 0;
      if (std::from_chars(row.data(), row.data() + row.size(), step).ec != std::errc()) {
        keep_former(file_, resumed.value_or(0));  // somebody has written into it
      } else if (step < resumed) {
        copy << (places.empty() ? row : rearranged(row, places)) << '\n';
        ++rows_;
        if (use) use(row);
      }
    }
    copy.close();
    if (!copy) throw_file_error("write", file_);
    if (resumed) sync_file(partial);
  });
  stream_.reset(std::fopen(file_.c_str(), "ae"));
  if (!stream_) throw_file_error("write", file_);
  std::setbuf(stream_.get(), nullptr);  // so that a row is never written in two parts
}

void TableFile::require_in_place() const {
  if (access(file_.c_str(), F_OK) != 0) throw_file_error("write", file_);
  if (!is_open_as(fileno(stream_.get()), file_))
    throw std::runtime_error(printable("'" + file_.string() + "' was replaced while the run went on"));
}

void TableFile::flush() {
  require_in_place();
  const auto size = fs::file_size(file_);
  if (std::fwrite(pending_.data(), 1, pending_.size(), stream_.get()) != pending_.size()) {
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
