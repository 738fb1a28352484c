#pragma once

#include <vector>

#include "kernels/backend/formulas.hpp"
#include "kernels/diagnostics/beam_moments.hpp"
#include "kernels/diagnostics/state_view.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// Counts particles in the bins of a histogram. The first axis varies fastest. A bin includes its lower edge.
/// The last bin also includes its upper edge.
class HistogramDiagnostic {
 public:
  HistogramDiagnostic(const RunContext& run, int histogram);

  static i64 bytes(const Problem& problem, const HistogramOutput& histogram);

  /// Call this for each step that the histogram samples. ParticleBoundaries counts the impacts on surfaces.
  void add(const std::vector<Population>& populations, const Synchronizer& synchronizer);

  /// Whether no step has been added since the last `take`.
  [[nodiscard]] bool is_empty() const { return steps_ == 0; }

  /// Returns the number of real particles in each bin, as the time average over the steps added since the
  /// last call. For a histogram of impacts, returns the total since the last call. Waits for the device.
  std::vector<double> take(const StateView& state);

  /// The time average of the BeamSums of each bin; empty unless the histogram is a beam. Call this before
  /// `take`.
  std::vector<BeamSums> take_beam();

  /// Saves or restores the counts that are incomplete before `step`. Returns whether they were found.
  bool serialize(Archive& archive, i64 step);

 private:
  RunContext run_;
  int index_;
  DeviceFormulas formulas_;
  FormulaView region_;
  std::vector<Buffer<u64>> counts_;  ///< this rank's counts, for each species of the histogram
  BeamDiagnostic beam_;
  std::vector<BeamSums> beam_sums_;
  i64 steps_ = 0;
};

}  // namespace tonks
