#include "io/output/table_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

Cells rearranged(const Cells& row, const std::vector<std::size_t>& places) {
  Cells cells;
  for (const std::size_t place : places) cells.push_back(place < row.size() ? row[place] : "nan");
  return cells;
}

/// Appends the derived columns that an old table lacks to its header and its rows.
class Completion {
 public:
  Completion(std::vector<std::string> header, const std::vector<DerivedColumn>& derived)
      : header_(std::move(header)), width_(header_.size()) {
    for (const DerivedColumn& column : derived) {
      const std::size_t from = std::ranges::find(header_, column.from) - header_.begin();
      if (from == header_.size() || std::ranges::count(header_, column.name) > 0) continue;
      added_.push_back({from, column.factor});
      header_.push_back(column.name);
    }
  }

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// The new cells are valid until the next call.
  void complete(Cells& row) {
    if (!added_.empty()) row.resize(width_, "nan");
    for (Added& column : added_) {
      column.text = fmt::format("{}", parse_number(row[column.from]).value_or(NAN) * column.factor);
      row.emplace_back(column.text);
    }
  }

 private:
  struct Added {
    std::size_t from;
    double factor;
    std::string text{};
  };
  std::vector<std::string> header_;
  std::size_t width_;
  std::vector<Added> added_;
};

std::optional<i64> step_of(const Cells& row) {
  i64 step = 0;
  if (row.empty() || std::from_chars(row[0].data(), row[0].data() + row[0].size(), step).ec != std::errc())
    return std::nullopt;
  return step;
}

void keep_former(const fs::path& file, i64 step) {
  if (fs::exists(TableFile::backup_path(file, step))) return;
  replace_file(TableFile::backup_path(file, step), [&](const fs::path& partial) {
    fs::copy_file(file, partial, fs::copy_options::overwrite_existing);
    sync_file(partial);
  });
}

}  // namespace

fs::path TableFile::backup_path(const fs::path& file, i64 step) {
  return fs::path(file).replace_filename(fmt::format("{}_before_{:06}.csv", file.stem().string(), step));
}

TableFile::TableFile(fs::path file, const std::string& header, std::optional<i64> resumed,
                     const std::function<void(const Cells&)>& use, std::optional<i64> first_dropped,
                     const std::vector<DerivedColumn>& derived)
    : file_(std::move(file)) {
  if (file_.has_parent_path()) fs::create_directories(file_.parent_path());
  CsvReader old(resumed ? file_ : fs::path());
  const std::vector<std::string> names = split(header, ',');
  Completion completion(old.header(), derived);
  const std::vector<std::string>& old_names = completion.header();
  std::vector<std::size_t> places;
  if (!old_names.empty() && old_names != names) {
    for (const std::string& name : names)
      places.push_back(std::ranges::find(old_names, name) - old_names.begin());
    keep_former(file_, resumed.value_or(0));
  }
  replace_file(file_, [&](const fs::path& partial) {
    std::ofstream copy(partial, std::ios::binary);
    copy << header << '\n';
    for (Cells row; old.next(row);) {
      const std::optional<i64> step = step_of(row);
      if (!step) {
        keep_former(file_, resumed.value_or(0));  // the file has been edited
      } else if (step < (first_dropped ? first_dropped : resumed)) {
        completion.complete(row);
        copy << fmt::format("{}\n", fmt::join(places.empty() ? row : rearranged(row, places), ","));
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
  if (stream_ && !is_open_as(fileno(stream_.get()), file_))
    throw std::runtime_error(printable("'" + file_.string() + "' was replaced while the run went on"));
}

void TableFile::flush() {
  require_in_place();
  if (pending_.empty()) return;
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
  // The system reports a failed write to the descriptor that made it.
  sync_descriptor(fileno(stream_.get()), file_);
}

void TableFile::close() {
  if (std::fclose(stream_.release()) != 0) throw_file_error("write", file_);
}

void TableFile::add(std::span<const double> row) {
  std::string line;
  // Adding 0 turns −0 into 0.
  for (const double value : row)
    fmt::format_to(std::back_inserter(line), "{}{}", line.empty() ? "" : ",", value + 0);
  add(line);
}

}  // namespace tonks
