// Checkpoints are HDF5 files. Every array and the structure of the file have checksums.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/base/archive.hpp"

namespace tonks {

inline constexpr const char* kCheckpointFolder = "checkpoints";

/// The checkpoints of an output folder, the newest first. With `all`, includes incomplete and damaged files.
std::vector<std::filesystem::path> find_checkpoints(const std::filesystem::path& folder, bool all = false);

/// Writes the checkpoint of a step, which `save` fills. Only after the file is on the disk, removes all older
/// checkpoints except the most recent.
void write_checkpoint(const std::filesystem::path& folder, i64 step,
                      const std::function<void(Archive&)>& save);

/// Removes incomplete checkpoints, and renames the checkpoints after the step `after` to *.damaged.
void drop_checkpoints(const std::filesystem::path& folder, i64 after);

class CheckpointReader : public Archive {
 public:
  /// Hides the arrays that belong to a table of the deck, such as "output.fields".
  virtual void forget(const std::string& table) = 0;
};

/// Reads the whole file once, to verify the checksums. Throws a runtime_error if the file is damaged, and a
/// UsageError if a later release wrote it.
std::unique_ptr<CheckpointReader> open_checkpoint(const std::filesystem::path& file);

}  // namespace tonks
