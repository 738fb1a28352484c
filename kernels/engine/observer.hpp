#pragma once

#include <span>

#include "core/problem/history.hpp"
#include "kernels/diagnostics/snapshots.hpp"

namespace tonks {

/// Receives the output that a Problem asks for. This base class ignores all of it.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Rows and track points arrive in batches, some steps after they were measured.
  virtual void history(const HistoryRow& /*row*/) {}
  virtual void tracks(int /*species*/, i64 /*step*/, std::span<const ParticleRecord> /*points*/) {}
  virtual void impacts(int /*species*/, std::span<const ImpactRecord> /*records*/) {}

  /// A row of cycles.csv, in the order of `cycle_columns`.
  virtual void cycle(std::span<const double> /*row*/) {}

  /// The field arrays of the last snapshot are overwritten after this returns.
  virtual void before_snapshot() {}
  virtual void snapshot(i64 /*step*/, Snapshot&& /*contents*/) {}
};

}  // namespace tonks
