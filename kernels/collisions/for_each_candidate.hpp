#pragma once

#include "kernels/backend/for_each_chosen.hpp"
#include "kernels/collisions/mcc_pass.hpp"

namespace tonks {

template <class Word>
struct IsCandidate {
  const Word* ids;
  NullCollisionTest null_collision_test;

  TONKS_HOST_DEVICE bool operator()(i64 i) const { return null_collision_test(static_cast<u32>(ids[i])); }
};

/// Calls `body(i)` for the collision candidates among the first `count` slots. `count` is in device memory.
template <std::derived_from<MccPass> Body>
void for_each_candidate(Device& device, const u64* count, const Body& body) {
  const ParticleView& particles = body.particles;
  const NullCollisionTest test = body.mcc.null_collision_test(body.step);
  const void* ids = particles.column(Attribute::id);
  if (particles.precision == Precision::float32)
    return for_each_chosen(device, count, particles.count,
                           IsCandidate<u32>{static_cast<const u32*>(ids), test}, body);
  for_each_chosen(device, count, particles.count, IsCandidate<u64>{static_cast<const u64*>(ids), test}, body);
}

}  // namespace tonks
