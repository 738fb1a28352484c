#pragma once

#include <optional>
#include <vector>

#include "core/problem/field_names.hpp"
#include "core/problem/snapshot.hpp"
#include "kernels/diagnostics/moments.hpp"
#include "kernels/diagnostics/state_view.hpp"

namespace tonks {

/// Forms the arrays of the field files, or of a map, on the device, and brings them to the host.
class FieldDiagnostic {
 public:
  FieldDiagnostic(const RunContext& run, const FieldOutput& output);

  /// The bytes of the arrays of one file.
  static i64 file_bytes(const Problem& problem, const FieldOutput& output);
  static i64 bytes(const RunContext& run, const FieldOutput& output);

  /// For each step that the output counts, before any `take`. Moments need the `synchronizer`.
  void add(i64 step, const StateView& state, const std::optional<Synchronizer>& synchronizer);

  /// The arrays of the file that is due, which are good until the next call. Waits for the device.
  std::vector<FieldArray> take(i64 step, const StateView& state);

  /// Saves or restores the means that are under way before `step`. Returns whether it found them all.
  bool serialize(Archive& archive, i64 step);

 private:
  /// The sums over the steps of one file.
  struct Sums {
    std::vector<double> steps;       ///< in each phase
    std::vector<RealBuffer> arrays;  ///< for each entry but the moments; none without an average
    Buffer<NodeMoments> moments;     ///< one species after another
  };

  void clear(Sums& sums) const;
  void form(const FieldEntry& entry, i64 step, i64 first_frame, const StateView& state, RealView values,
            bool add);
  void form_moment(const FieldEntry& entry, const double* steps, RealView values);

  RunContext run_;
  const FieldOutput& output_;
  OutputPoints output_points_;
  std::vector<FieldEntry> entries_;
  std::vector<Sums> sums_;  ///< of the next files, in their order
  Buffer<double> steps_;
  std::optional<MomentDiagnostic> moments_;
  std::vector<RealBuffer> on_host_;
  RealBuffer on_gpu_;
};

}  // namespace tonks
