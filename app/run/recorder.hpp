#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <vector>

#include "app/run/result_files.hpp"
#include "app/run/run.hpp"
#include "kernels/engine/observer.hpp"

namespace tonks {

/// Writes the output of a simulation. Another thread writes the files while the simulation continues. The
/// exception is a particle file of several ranks, for which the simulation waits.
class Recorder final : public Observer {
 public:
  /// See ResultFiles. Without a folder, only the listener gets the history.
  Recorder(const RunContext& run, const std::filesystem::path& folder, std::optional<i64> resumed,
           RunListener& listener);
  /// After a failure, still writes the indexes of the series and the polylines of the tracks.
  ~Recorder() override;

  /// The host memory that a rank needs for the files of one step and for the tracks, in bytes.
  static double host_bytes(const RunContext& run);

  void history(const HistoryRow& row) override {
    if (files_) files_->history().add(row);
    listener_.on_history(row);
  }
  void cycle(std::span<const double> row) override {
    if (files_) files_->cycles().add(row);
  }
  void tracks(int species, i64 step, std::span<const ParticleRecord> points) override {
    if (files_) files_->tracks(species).add(step, points);
  }
  void impacts(int species, std::span<const ImpactRecord> records) override {
    if (files_) files_->add_impacts(species, records);
  }
  void before_snapshot() override;
  void snapshot(i64 step, Snapshot&& contents) override;

  /// Flushes the rows of the history, so that readers can see them. Throws if writing a file has failed.
  void flush();
  /// Saves or restores the numbers of rows of the history, the tracks and the impacts. Returns warnings about
  /// missing rows.
  std::vector<std::string> serialize(Archive& archive, i64 step);
  /// Waits until all output so far is on the disk.
  void sync();
  /// Waits until every file is complete, listed in its index, and on the disk. Only then may run.json say
  /// that the run has finished.
  void finish();

 private:
  const Problem& problem_;
  Communicator& ranks_;
  RunListener& listener_;
  std::optional<ResultFiles> files_;  ///< only on the first rank
  std::future<void> writing_;
};

}  // namespace tonks
