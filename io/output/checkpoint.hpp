// Checkpoints: HDF5 files, in which every array and the file's own structure have checksums.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/base/archive.hpp"

namespace tonks {

inline constexpr const char* kCheckpointFolder = "checkpoints";

/// Those of an output folder, the newest first. With `all`, unfinished and damaged ones too.
std::vector<std::filesystem::path> find_checkpoints(const std::filesystem::path& folder, bool all = false);

/// Has `save` fill the checkpoint of a step. Only when that is on the disk are older ones removed, all but
/// one.
void write_checkpoint(const std::filesystem::path& folder, i64 step,
                      const std::function<void(Archive&)>& save);

/// Removes unfinished ones, and sets those after a step aside as damaged.
void drop_checkpoints(const std::filesystem::path& folder, i64 after);

class CheckpointReader : public Archive {
 public:
  /// Hides the arrays of a table of the deck, such as "output.fields".
  virtual void forget(const std::string& table) = 0;
};

/// Reads the whole file once. Throws a runtime_error if it is damaged, and a UsageError if a later release
/// wrote it.
std::unique_ptr<CheckpointReader> open_checkpoint(const std::filesystem::path& file);

}  // namespace tonks
