// File operations with error checks. On failure, each throws a runtime_error with the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tonks {

/// The suffix of a file that is still being written.
inline constexpr std::string_view kPartialSuffix = ".partial";

/// Throws an error with the cause from errno. `doing` is the operation that has failed, such as "write".
[[noreturn]] void throw_file_error(std::string_view doing, const std::filesystem::path& path);

/// The path of `name` in each folder of TONKS_DATA_PATH.
std::vector<std::filesystem::path> data_places(const std::filesystem::path& name);

std::string read_file(const std::filesystem::path& file, std::size_t most_bytes);

/// Whether a file exists and contains exactly this text.
bool holds_text(const std::filesystem::path& file, std::string_view text);

/// Owns the descriptor of an open file or folder. If opening fails, the number is −1 and errno has the cause.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& file, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// Whether a path still refers to the file that a descriptor has open.
bool is_open_as(int descriptor, const std::filesystem::path& file);

/// Replaces a file atomically. `write` fills a temporary file, which is then renamed. So a reader never sees
/// an incomplete file.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path&)>& write);

/// Waits until a file, or the list of entries of a folder, is on the disk.
void sync_file(const std::filesystem::path& file);

/// Like `sync_file`, for a file that is open.
void sync_descriptor(int descriptor, const std::filesystem::path& file);

/// With `durable`, the file holds either the old text or the new text after a power failure.
void write_file(const std::filesystem::path& file, std::string_view text, bool durable = false);

}  // namespace tonks
