#include "kernels/particles/slot_counter.hpp"

#include <utility>

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct BeginStep {
  DeviceCounts* counts;
  u64 known_slots;
  u64 known_lost;
  u64 capacity;
  bool resets;
  bool pushes;

  TONKS_HOST_DEVICE void operator()(i64 /*once*/) const {
    // nvcc 13.0 leaves the omitted members of an aggregate uninitialised if it is an operand of `?:`.
    DeviceCounts own = *counts;
    if (resets) own = {known_slots, 0, 0, 0, 0};
    own.at_start = own.slots < capacity ? own.slots : capacity;
    own.boundary_candidates = 0;
    if (pushes) own.extra_pushes += (own.slots - known_slots) - (own.lost - known_lost);
    *counts = own;
  }
};

}  // namespace

void SlotCounter::begin_step(i64 count, i64 capacity, bool pushes, bool changes) {
  if (synchronized_) seen_ = {};
  for_each(*device_, 1,
           BeginStep{counts_.data(), static_cast<u64>(count), seen_.lost, static_cast<u64>(capacity),
                     synchronized_, pushes});
  synchronized_ = synchronized_ && !changes;
}

SlotCounter::Changes SlotCounter::read(i64 count, bool synchronizes) {
  if (synchronized_) return {};
  const DeviceCounts before = std::exchange(seen_, counts_.download()[0]);
  synchronized_ = synchronizes;
  return {static_cast<i64>(seen_.slots) - count, static_cast<i64>(seen_.lost - before.lost),
          static_cast<i64>(seen_.extra_pushes - before.extra_pushes)};
}

}  // namespace tonks
