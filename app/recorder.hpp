#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "app/simulation.hpp"
#include "app/watch.hpp"
#include "io/output/history_file.hpp"
#include "io/output/openpmd.hpp"
#include "io/output/series.hpp"
#include "io/output/track_files.hpp"
#include "kernels/export_fields.hpp"
#include "kernels/histogram.hpp"
#include "kernels/synchronize.hpp"

namespace tonks {

/// Takes a run's results off the device, and has another thread write the files while the steps go on.
class Recorder final : public Observer {
 public:
  /// A run that is `resumed` at a step keeps what was written before it, and drops the rest.
  Recorder(Device& device, const Problem& problem, const std::filesystem::path& folder, Watch& watch,
           std::optional<i64> resumed);
  /// After a failure, still lists the files that were written, and draws the tracks so far.
  ~Recorder() override;

  /// The bytes that this takes on a device.
  static i64 bytes(const Device& device, const Problem& problem);

  /// Those that the files of one step, and the tracks, take on the host.
  static double host_bytes(const Problem& problem);
  /// The indexes and the tracks, from the output folder.
  static std::vector<std::string> planned_files(const Problem& problem);

  void snapshot(i64 step, const Plasma& plasma) override;
  void history(const HistoryRow& row) override {
    history_.add(row);
    watch_.look(row);
  }
  void vitals(i64 step, const std::vector<Vitals>& all) override { watch_.look(step, all); }
  void tracks(int species, i64 step, std::span<const ParticleRecord> points) override {
    tracks_.at(species).add(step, points);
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
  /// What one step's files hold, in the host's memory.
  struct Haul {
    std::vector<std::vector<FieldArray>> fields;  ///< empty where no file is due
    std::vector<ParticleSample> samples;
    std::vector<std::vector<double>> histograms;  ///< likewise
  };

  void write_files(i64 step, Haul haul);
  void close_files();

  Device& device_;
  const Problem& problem_;
  std::filesystem::path folder_;
  Watch& watch_;
  HistoryFile history_;
  std::vector<FieldExporter> exporters_;
  std::vector<HistogramMeter> meters_;
  std::optional<Synchronizer> synchronizer_;
  std::map<std::size_t, Series> fields_;
  std::map<std::size_t, Series> particles_;
  std::map<std::size_t, Series> histograms_;
  std::map<int, TrackFiles> tracks_;  ///< by species
  std::set<std::filesystem::path> unsynced_;
  std::future<void> writing_;
};

}  // namespace tonks
