#pragma once

#include "kernels/diagnostics/field_diagnostic.hpp"
#include "kernels/diagnostics/histogram.hpp"
#include "kernels/diagnostics/particle_sampler.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// The contents of the files of one step, in host memory. An element is empty if its file is not due.
struct Snapshot {
  std::vector<std::vector<FieldArray>> fields;  ///< for each of Output::fields. Valid until the next snapshot
  std::vector<std::vector<double>> histograms;
  std::vector<std::vector<BeamSums>> beams;  ///< for each histogram
  std::vector<ParticleSampler> particles;    ///< for each species
};

/// The stage that computes the field files, the maps, the histograms and the particle files, with their time
/// averages.
class Snapshots {
 public:
  explicit Snapshots(const RunContext& run);

  /// Whether the output of a step needs a synchronized SlotCounter of each species.
  [[nodiscard]] bool needs_counts(i64 step) const;
  /// Adds a step to the time averages that sample it. After the persistent kernel, adds the frames from
  /// `step` on.
  void accumulate(i64 step, const StateView& state, SampledPart part);
  /// Adds the events that led to the steps from `first` to `end` − 1; see EventCounts.
  void add_events(i64 first, i64 end, const u64* counts);
  /// Call this at a step at which files are due. Waits for the device.
  Snapshot take(i64 step, const StateView& state);

  /// After a restore: one warning for each time average whose first steps are missing from the checkpoint.
  [[nodiscard]] const std::vector<std::string>& restore_warnings() const { return restore_warnings_; }

  // The members of the concept Stage. Each diagnostic does its own sums over the ranks.
  static constexpr const char* kName = "output files";
  static bool is_active(const Problem& /*problem*/) { return true; }
  static i64 bytes(const RunContext& run);
  /// A step whose output needs more than the fields runs outside the persistent kernel.
  static std::optional<std::string> persistent_obstacle(const Problem& /*problem*/) { return std::nullopt; }
  void serialize(Archive& archive, i64 step);
  void add_rank_sums(RankReduction& /*reduction*/, i64 /*step*/) {}
  void record_history(i64 /*row*/) {}
  void read_history(std::span<HistoryRow> /*rows*/) {}

 private:
  Device& device_;
  const Output& output_;
  std::optional<Synchronizer> synchronizer_;
  std::vector<FieldDiagnostic> fields_;
  std::vector<HistogramDiagnostic> histograms_;
  std::vector<std::string> restore_warnings_;
};

}  // namespace tonks
