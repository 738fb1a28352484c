#pragma once

#include <vector>

#include "core/names.hpp"
#include "core/snapshot.hpp"
#include "kernels/solve.hpp"

namespace tonks {

/// Forms the arrays of a field file on the device, and brings them to the host.
class FieldExporter {
 public:
  FieldExporter(Device& device, const Problem& problem);

  /// The bytes of the arrays of one file.
  static i64 file_bytes(const Problem& problem);
  static i64 bytes(const Device& device, const Problem& problem);

  /// The arrays are good until the next call. Waits for the device.
  std::vector<FieldArray> take(const FieldSolver& solver, const std::vector<Population>& populations);

 private:
  Device& device_;
  const Problem& problem_;
  std::vector<FieldEntry> entries_;
  std::vector<RealBuffer> on_host_;
  RealBuffer on_gpu_;
};

}  // namespace tonks
