#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <vector>

#include "app/result_files.hpp"
#include "app/simulation.hpp"
#include "app/watch.hpp"
#include "kernels/export_fields.hpp"
#include "kernels/histogram.hpp"
#include "kernels/synchronize.hpp"

namespace tonks {

/// Takes a run's results off the device, and has another thread write the files while the steps go on. Only
/// for particles that come from several ranks do the steps wait.
class Recorder final : public Observer {
 public:
  /// See ResultFiles.
  Recorder(Device& device, const Problem& problem, const std::filesystem::path& folder, Watch& watch,
           std::optional<i64> resumed);
  /// After a failure, still lists the files that were written, and draws the tracks so far.
  ~Recorder() override;

  /// The bytes that this takes on a device.
  static i64 bytes(const Device& device, const Problem& problem);
  /// Those that the files of one step, and the tracks, take on a rank's host.
  static double host_bytes(const Ranks& ranks, const Problem& problem);

  void snapshot(i64 step, const Plasma& plasma) override;
  void history(const HistoryRow& row) override {
    if (files_) files_->history().add(row);
    watch_.look(row);
  }
  void vitals(i64 step, const std::vector<Vitals>& all) override { watch_.look(step, all); }
  void tracks(int species, i64 step, std::span<const ParticleRecord> points) override {
    if (files_) files_->tracks(species).add(step, points);
  }

  /// Shows the rows so far to whoever reads the history, and throws if a file has failed.
  void flush();
  /// Saves or restores the means that are under way before a step. Returns warnings of what is lacking.
  std::vector<std::string> keep(Archive& archive, i64 step);
  /// Returns when all that was written so far is on the disk.
  void sync();
  /// Returns when every file is whole and listed.
  void finish();

 private:
  void write_files(i64 step, const Plasma& plasma);

  Device& device_;
  const Problem& problem_;
  Watch& watch_;
  std::optional<ResultFiles> files_;  ///< on the first rank
  std::vector<FieldExporter> exporters_;
  std::vector<HistogramMeter> meters_;
  std::optional<Synchronizer> synchronizer_;
  std::future<void> writing_;
};

}  // namespace tonks
