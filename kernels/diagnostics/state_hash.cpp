#include "kernels/diagnostics/state_hash.hpp"

#include "kernels/backend/reduce.hpp"

namespace tonks {
namespace {

struct CountAndHash {
  ParticleView particles;
  bool hashes;  ///< false: each particle counts as 1

  TONKS_HOST_DEVICE u64 operator()(int /*row*/, i64 i) const {
    return !particles.alive(i) ? 0 : hashes ? hash(particles, i) : 1;
  }
  TONKS_OUT_OF_LINE static u64 hash(ParticleView view, i64 i) { return view.hash(i); }
};

u64 sum_over_particles(const Population& population, bool hashes) {
  const Buffer<u64> total(population.run.device, 1);
  Summation<u64>(population.run.device, population.particles.count())(
      CountAndHash{population.particles.view(), hashes}, total.data());
  return total.download()[0];
}

}  // namespace

i64 count_held(const Population& population) {
  if (!population.dynamics.surfaces) return population.particles.count();
  return static_cast<i64>(sum_over_particles(population, false));
}

u64 state_hash(const std::vector<Population>& populations) {
  u64 hash = 0;
  for (const Population& population : populations)
    hash = mix(hash ^ population.run.ranks.total(sum_over_particles(population, true)));
  return hash;
}

}  // namespace tonks
