#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/problem/snapshot.hpp"
#include "io/output/cycle_file.hpp"
#include "io/output/history_file.hpp"
#include "io/output/impact_file.hpp"
#include "io/output/series.hpp"
#include "io/output/track_files.hpp"
#include "kernels/diagnostics/snapshots.hpp"

namespace tonks {

/// The history, the tracks, the impacts and the series of an output folder. One thread may call `write` while
/// another thread adds rows.
class ResultFiles {
 public:
  /// A run that is `resumed` at a step keeps the output before this step, and removes the later output.
  ResultFiles(const Problem& problem, const std::filesystem::path& folder, std::optional<i64> resumed);

  /// The paths of the index files and of the tables other than the history, relative to the output folder.
  static std::vector<std::string> planned(const Problem& problem);

  [[nodiscard]] HistoryFile& history() { return history_; }
  [[nodiscard]] CycleFile& cycles() { return cycles_.value(); }
  [[nodiscard]] TrackFiles& tracks(int species) { return tracks_.at(species); }
  [[nodiscard]] ImpactFile& impacts(int index) { return impacts_.at(index); }
  void add_impacts(int species, std::span<const ImpactRecord> records);
  void write(i64 step, const Snapshot& snapshot, const std::vector<ParticleSample>& samples);

  /// Warnings about the history of a run that resumes at `step`. The checkpoint expects `rows` rows.
  [[nodiscard]] std::vector<std::string> history_faults(i64 step, i64 rows);
  [[nodiscard]] std::vector<std::string> cycle_faults(i64 step, i64 rows);
  /// The same for the tracks of a species. A checkpoint may lack the number of rows.
  [[nodiscard]] std::vector<std::string> track_faults(int species, i64 step, std::optional<i64> rows);
  [[nodiscard]] std::vector<std::string> impact_faults(int index, i64 step, i64 rows);

  /// Flushes the rows of the tables, so that readers can see them.
  void flush();
  /// Waits until all output so far is on the disk.
  void sync();
  /// Writes the indexes of the series and the polylines of the tracks.
  void write_indexes();
  /// Completes all files, waits until they are on the disk, and closes them.
  void close();

 private:
  std::vector<TableFile*> tables();
  [[nodiscard]] std::vector<std::string> table_faults(const std::string& name, i64 step, i64 lost_rows) const;

  const Problem& problem_;
  std::filesystem::path folder_;
  HistoryFile history_;
  std::optional<CycleFile> cycles_;
  std::map<std::size_t, Series> fields_;
  std::map<std::size_t, Series> particles_;
  std::map<std::size_t, Series> histograms_;
  std::map<int, TrackFiles> tracks_;  ///< by species
  std::map<int, ImpactFile> impacts_;
  std::set<std::filesystem::path> unsynced_;
};

}  // namespace tonks
