// File calls that check what they do. Each throws a runtime_error with the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tonks {

/// What a file is called until it is whole.
inline constexpr std::string_view kPartialSuffix = ".partial";

/// Throws for what `doing` has just failed to do to a path, with the cause from errno.
[[noreturn]] void throw_file_error(std::string_view doing, const std::filesystem::path& path);

/// A name in each of the folders of TONKS_DATA_PATH.
std::vector<std::filesystem::path> data_places(const std::filesystem::path& name);

std::string read_file(const std::filesystem::path& file, std::size_t most_bytes);

/// Whether a file is there, with just this text.
bool holds_text(const std::filesystem::path& file, std::string_view text);

/// A file or folder that is open until this ends. A failure leaves it −1, and the cause in errno.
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

/// Whether a path still leads to what a descriptor was opened on.
bool is_open_as(int descriptor, const std::filesystem::path& file);

/// Has `write` fill a file under another name, and then renames it, so that a reader sees all or nothing.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path&)>& write);

/// Returns when a file, or a folder's list of names, is on the disk.
void sync_file(const std::filesystem::path& file);

/// One that is `durable` outlasts a power cut as the old text or the new.
void write_file(const std::filesystem::path& file, std::string_view text, bool durable = false);

}  // namespace tonks
