// The numbers of particles of one species while a device creates and removes them.
//
// Waiting for a GPU takes as long as a small step. So the counts stay on the device. The host keeps only an
// upper bound, which it uses to size launches and memory. From time to time it synchronizes: it waits, and
// reads the counts.
#pragma once

#include "kernels/backend/buffer.hpp"

namespace tonks {

struct DeviceCounts {
  u64 slots;     ///< the next free slot. It counts beyond the capacity, so that an overflow is detected
  u64 at_start;  ///< `slots` at the start of the step. A particle born in a step takes no further part in it
  u64 boundary_candidates;  ///< of the last push; TileOrder::scratch lists them
  u64 lost;                 ///< the particles that collisions have removed since the host last synchronized
  /// The sum, over the pushes since then, of the particles created minus the particles lost since then.
  u64 extra_pushes;
};

class SlotCounter {
 public:
  explicit SlotCounter(Device& device) : device_(&device), counts_(device, 1) { counts_.clear(); }

  /// Whether Particles::count is the true number of slots.
  [[nodiscard]] bool is_synchronized() const { return synchronized_; }
  [[nodiscard]] DeviceCounts* counts() const { return counts_.data(); }

  /// Call this before a step pushes, collides or creates particles of the species. `count` is the host's
  /// number of slots. If `changes` is true, the slot counter is then unsynchronized.
  void begin_step(i64 count, i64 capacity, bool pushes, bool changes);

  struct Changes {
    i64 slots;
    i64 lost;
    i64 extra_pushes;
  };

  /// Returns the changes since the last call. Waits for the device. If `synchronizes` is false, the device
  /// may go on to change the counts in this step.
  Changes read(i64 count, bool synchronizes);

 private:
  Device* device_;
  Buffer<DeviceCounts> counts_;
  bool synchronized_ = true;
  DeviceCounts seen_{};
};

}  // namespace tonks
