// One pass of MccKernel over a species.
#pragma once

#include "kernels/collisions/mcc_kernel.hpp"

namespace tonks {

struct MccPass {
  MccKernel mcc;
  ParticleView particles;
  i64 step;
  std::array<BirthSlots, kMaxProducts> product_buffers;
  std::array<ChargeTarget, kMaxProducts> charges;
  Depositor depositor;
  u64* lost;
  u64* ionizations;

  void prefetch(i64 i) const {
    for (int axis = 0; axis < 3; ++axis) __builtin_prefetch(particles.velocity(axis).from(i).data);
    __builtin_prefetch(
        particles.real(particles.has(Attribute::id_high) ? Attribute::id_high : Attribute::id).from(i).data);
  }

  [[nodiscard]] TONKS_HOST_DEVICE bool is_candidate(i64 i) const {
    return mcc.null_collision_test(step)(static_cast<u32>(particles.id(i)));
  }

  /// Corrects the charge and the count for the outcome of particle i. All products are at its position.
  TONKS_HOST_DEVICE void settle(i64 i, const CollisionOutcome& outcome) const {
    if (outcome.removed) atomic_add(*lost, 1);
    TONKS_NO_UNROLL
    for (const bool ions : {false, true}) {
      const int count = ions ? outcome.ions : int{outcome.ejected} - int{outcome.removed};
      if (count != 0) depositor(particles, i, charges[ions ? outcome.product_buffer : 0], count);
    }
  }
};

}  // namespace tonks
