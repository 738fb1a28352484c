// The numbers of particles of one species while a device creates and removes them.
//
// Waiting for a GPU takes as long as a small step. So the counts stay on the device. The host keeps only an
// upper bound, which it uses to size launches and memory. From time to time it settles: it waits, and reads
// the counts.
#pragma once

#include "kernels/backend/buffer.hpp"

namespace tonks {

struct DeviceCounts {
  u64 slots;     ///< the next free slot. It counts beyond the capacity, so that an overflow is detected
  u64 at_start;  ///< `slots` at the start of the step. A particle born in a step takes no further part in it
  u64 boundary_candidates;  ///< of the last push; TileOrder::scratch lists them
  u64 lost;                 ///< the particles that collisions have removed since the host last settled
  u64 extra_pushes;  ///< the sum over the pushes of the particles created minus those lost, since the same
                     ///< time
};

class Census {
 public:
  explicit Census(Device& device) : device_(&device), counts_(device, 1) { counts_.clear(); }

  /// Whether Particles::count is the true number of slots.
  [[nodiscard]] bool is_settled() const { return settled_; }
  [[nodiscard]] DeviceCounts* counts() const { return counts_.data(); }

  /// Call this before a step pushes, collides or creates particles of the species. `count` is the host's
  /// number of slots. If `changes` is true, the census is then unsettled.
  void begin_step(i64 count, i64 capacity, bool pushes, bool changes);

  struct Changes {
    i64 slots;
    i64 lost;
    i64 extra_pushes;
  };
  /// Returns the changes since the last call. Waits for the device. If `settles` is false, the device may go
  /// on to change the counts in this step.
  Changes read(i64 count, bool settles);

 private:
  Device* device_;
  Buffer<DeviceCounts> counts_;
  bool settled_ = true;
  DeviceCounts seen_{};
};

}  // namespace tonks
