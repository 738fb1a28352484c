#pragma once

#include <functional>
#include <vector>

#include "core/history_row.hpp"
#include "core/physics/poisson.hpp"
#include "kernels/buffer.hpp"
#include "kernels/solve.hpp"

namespace tonks {

/// Takes the history's rows on the device, and keeps them there until a batch is collected.
class HistoryMeter {
 public:
  HistoryMeter(Device& device, const Problem& problem);

  [[nodiscard]] bool full() const { return std::ssize(steps_) == kBatch; }

  [[nodiscard]] bool has_rows() const { return !steps_.empty(); }

  /// Starts the row of a step with what the potential, the surfaces and the gases tell. Returns one Tally for
  /// each species, in device memory, for the mover to complete it.
  Tally* begin_row(i64 step, const FieldSolver& solver, const std::vector<Population>& populations,
                   const Buffer<CollisionCounts>& collisions);

  /// Hands on the rows since the last call. Waits for the device. Throws where a particle has run away.
  void collect(const std::vector<Population>& populations, const std::function<void(const HistoryRow&)>& use);

  struct Complex {
    double re, im;
  };

 private:
  static constexpr i64 kBatch = 256;

  Device& device_;
  const Problem& problem_;
  std::vector<Buffer<Complex>> phases_;  ///< exp(−i k x) along each axis, for each mode
  Buffer<Point> probe_cells_;
  std::vector<i64> steps_;
  Buffer<Tally> tallies_;
  Buffer<double> field_squares_;
  Buffer<Complex> modes_;
  Buffer<HistoryRow::AtProbe> probes_;
  Buffer<Account> accounts_;
  Buffer<HistoryRow::OfElectrode> electrodes_;
  Buffer<CollisionCounts> collisions_;
  std::vector<i64> created_;
};

/// The particles that this rank holds, without the holes. Waits for the device.
i64 count_held(const Population& population);

/// A hash of the bits of all particles that does not depend on their order. Waits for the device.
u64 state_hash(const std::vector<Population>& populations);

}  // namespace tonks
