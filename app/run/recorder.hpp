#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <vector>

#include "app/run/result_files.hpp"
#include "kernels/engine/observer.hpp"

namespace tonks {

/// Writes the output of a simulation. Another thread writes the files while the steps go on. The steps wait
/// only for particle files from several ranks.
class Recorder final : public Observer {
 public:
  /// See ResultFiles.
  Recorder(const RunContext& run, const std::filesystem::path& folder, std::optional<i64> resumed);
  /// After a failure, this still lists the files that were written, and draws the tracks so far.
  ~Recorder() override;

  /// The host memory that the files of one step and the tracks take on a rank.
  static double host_bytes(const RunContext& run);

  void history(const HistoryRow& row) override {
    if (files_) files_->history().add(row);
  }
  void tracks(int species, i64 step, std::span<const ParticleRecord> points) override {
    if (files_) files_->tracks(species).add(step, points);
  }
  void before_snapshot() override;
  void snapshot(i64 step, Snapshot&& contents) override;

  /// Makes the rows so far visible to readers of the history. Throws if a file has failed.
  void flush();
  /// Saves or restores the length of the history. Returns warnings of rows that are missing.
  std::vector<std::string> serialize(Archive& archive, i64 step);
  /// Returns when all that was written so far is on the disk.
  void sync();
  /// Returns when every file is complete and listed.
  void finish();

 private:
  Communicator& ranks_;
  std::optional<ResultFiles> files_;  ///< on the first rank
  std::future<void> writing_;
};

}  // namespace tonks
