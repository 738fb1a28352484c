#include "io/text/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "io/text/strings.hpp"

namespace tonks {

void throw_file_error(std::string_view doing, const std::filesystem::path& path) {
  const std::string cause = errno == 0 ? "the system gave no cause" : std::generic_category().message(errno);
  throw std::runtime_error(fmt::format("cannot {} '{}': {}", doing, printable(path.string()), cause));
}

std::vector<std::filesystem::path> data_places(const std::filesystem::path& name) {
  std::vector<std::filesystem::path> places;
  const char* data_path = std::getenv("TONKS_DATA_PATH");
  if (name.is_absolute() || data_path == nullptr) return places;
  for (const std::string& folder : split(data_path, ':')) {
    if (!folder.empty()) places.push_back(folder / name);
  }
  return places;
}

std::string read_file(const std::filesystem::path& file, std::size_t most_bytes) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw_file_error("read", file);
  const auto allow = [&](std::size_t bytes) {
    if (bytes <= most_bytes) return;
    throw std::runtime_error(fmt::format("cannot read '{}': the limit for such a file is {}",
                                         printable(file.string()),
                                         size_text(static_cast<double>(most_bytes))));
  };
  std::string text;
  if (std::filesystem::is_regular_file(file)) {
    allow(std::filesystem::file_size(file));
    text.reserve(std::filesystem::file_size(file));
  }
  for (std::array<char, 1 << 16> block{}; stream;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
    allow(text.size());
  }
  if (stream.bad()) throw_file_error("read", file);
  return text;
}

bool holds_text(const std::filesystem::path& file, std::string_view text) {
  return std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) == text.size() &&
         read_file(file, text.size()) == text;
}

Descriptor::Descriptor(const std::filesystem::path& file, int flags)
    : number_(open(file.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool is_open_as(int descriptor, const std::filesystem::path& file) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(file.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path partial = file.string() + std::string(kPartialSuffix);
  try {
    errno = 0;
    write(partial);
    if (std::rename(partial.c_str(), file.c_str()) != 0) throw_file_error("write", file);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw;
  }
}

void sync_descriptor(int descriptor, const std::filesystem::path& file) {
  // Some file systems do not support fsync for a folder, and give EINVAL.
  if (fsync(descriptor) != 0 && errno != EINVAL) throw_file_error("write", file);
}

void sync_file(const std::filesystem::path& file) {
  const Descriptor opened(file, O_RDONLY);
  if (opened.number() < 0) throw_file_error("write", file);
  sync_descriptor(opened.number(), file);
}

void write_file(const std::filesystem::path& file, std::string_view text, bool durable) {
  replace_file(file, [&](const std::filesystem::path& partial) {
    std::ofstream stream(partial, std::ios::binary);
    stream << text;
    stream.close();
    if (!stream) throw_file_error("write", file);
    if (durable) sync_file(partial);
  });
}

}  // namespace tonks
