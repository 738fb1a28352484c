#pragma once

#include <vector>

#include "kernels/backend/formulas.hpp"
#include "kernels/diagnostics/state_view.hpp"
#include "kernels/push/synchronize.hpp"

namespace tonks {

/// Counts particles in a histogram's bins, with the first axis running fastest. A bin holds its lower edge,
/// and the last bin its upper edge too.
class HistogramDiagnostic {
 public:
  HistogramDiagnostic(const RunContext& run, int histogram);

  static i64 bytes(const HistogramOutput& histogram);

  /// For each step that the histogram counts. Impacts are counted as they happen.
  void add(const std::vector<Population>& populations, const Synchronizer& synchronizer);

  /// Whether no step has been added since the last `take`.
  [[nodiscard]] bool is_empty() const { return steps_ == 0; }

  /// The real particles in each bin: the mean of the steps added since the last call, or the impacts since
  /// then. Waits for the device.
  std::vector<double> take(const StateView& state);

  /// As FieldDiagnostic::serialize.
  bool serialize(Archive& archive, i64 step);

 private:
  RunContext run_;
  int index_;
  DeviceFormulas formulas_;
  FormulaView region_;
  std::vector<Buffer<u64>> counts_;  ///< this rank's, for each of its species
  i64 steps_ = 0;
};

}  // namespace tonks
