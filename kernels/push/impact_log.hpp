#pragma once

#include <utility>
#include <vector>

#include "core/problem/snapshot.hpp"
#include "kernels/backend/atomic.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// Lists the particles of one species that some surfaces absorb.
///
/// An absorbed particle keeps its slot until the next sort. So a list with one entry for each slot cannot
/// overflow, if it is drained before each sort. The host then need not wait for the device in any other step.
class ImpactLog {
 public:
  /// Its address on the device never changes.
  struct List {
    ImpactRecord* records;
    u64 count;

    TONKS_HOST_DEVICE void add(const ImpactRecord& record) { records[atomic_add(count, 1)] = record; }
  };

  ImpactLog(Device& device, bool used) : device_(&device), list_(device, used ? 1 : 0) { list_.clear(); }

  /// Null if the log is not used.
  [[nodiscard]] List* list() const { return list_.data(); }

  void match_capacity(i64 slots) {
    if (list() == nullptr || slots <= records_.size()) return;
    drain();
    records_ = {};
    records_ = Buffer<ImpactRecord>(*device_, slots);
    restart();
  }

  /// Moves the records to the host. Waits for the device.
  void drain() {
    if (list() == nullptr) return;
    const std::vector<ImpactRecord> found = records_.download(static_cast<i64>(list_.download()[0].count));
    drained_.insert(drained_.end(), found.begin(), found.end());
    if (!found.empty()) restart();
  }

  /// The records since the last call, in any order.
  std::vector<ImpactRecord> take() {
    drain();
    return std::exchange(drained_, {});
  }

 private:
  void restart() {
    const List empty{records_.data(), 0};
    device_->transfer(list(), &empty, sizeof empty);
  }

  Device* device_;
  Buffer<List> list_;
  Buffer<ImpactRecord> records_;
  std::vector<ImpactRecord> drained_;
};

}  // namespace tonks
