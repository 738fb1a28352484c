#pragma once

#include <optional>
#include <vector>

#include "core/names.hpp"
#include "core/snapshot.hpp"
#include "kernels/moments.hpp"
#include "kernels/solve.hpp"

namespace tonks {

/// Forms the arrays of the field files on the device, and brings them to the host.
class FieldExporter {
 public:
  FieldExporter(Device& device, const Problem& problem);

  /// The bytes of the arrays of one file.
  static i64 file_bytes(const Problem& problem);
  static i64 bytes(const Device& device, const Problem& problem);

  /// For each step that FieldOutput::counts, before any `take`. Moments need the `synchronizer`.
  void add(i64 step, const FieldSolver& solver, const std::vector<Population>& populations,
           const std::optional<Synchronizer>& synchronizer);

  /// The arrays of the file that is due, which are good until the next call. Waits for the device.
  std::vector<FieldArray> take(const FieldSolver& solver, const std::vector<Population>& populations);

 private:
  /// The sums over the steps of one file.
  struct Sums {
    i64 steps = 0;
    std::vector<RealBuffer> arrays;  ///< for each entry but the moments; none without an average
    Buffer<NodeMoments> moments;     ///< one species after another
  };

  void form(const FieldEntry& entry, const FieldSolver& solver, const std::vector<Population>& populations,
            RealView values, bool add);
  void form_moment(const FieldEntry& entry, RealView values);

  Device& device_;
  const Problem& problem_;
  std::vector<FieldEntry> entries_;
  std::vector<Sums> sums_;  ///< of the next files, in their order
  std::optional<MomentMeter> moments_;
  std::vector<RealBuffer> on_host_;
  RealBuffer on_gpu_;
};

}  // namespace tonks
