#include "kernels/sample.hpp"

#include "core/kinematics.hpp"
#include "kernels/atomic.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct Choose {
  ParticleView particles;
  Kinematics kinematics;
  u64 largest_key;
  ParticleRecord* records;
  u64* count;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (particles.alive(i) && particles.hash(i) <= largest_key)
      records[atomic_add(*count, 1)] = kinematics.record(particles, i);
  }
};

}  // namespace

std::vector<ParticleRecord> take_sample(const Problem& problem, const Population& population, i64 wanted,
                                        const Synchronizer& synchronizer) {
  // Keys are uniform, so this share holds `wanted` particles with six standard deviations to spare.
  const double enough = static_cast<double>(wanted) + 6 * std::sqrt(wanted) + 20;
  const double share = enough / static_cast<double>(std::max(population.census().alive, i64{1}));
  const u64 largest_key = share < 1 ? static_cast<u64>(std::ldexp(share, 64)) : ~u64{0};

  Device& device = population.device;
  std::vector<ParticleRecord> sample;
  sample.reserve(std::min(population.particles.count(), static_cast<i64>(1.1 * enough)));
  Buffer<ParticleRecord> records;
  Buffer<u64> count(device, 1);
  synchronizer.visit(population, [&](const ParticleView& particles) {
    if (records.size() == 0) records = Buffer<ParticleRecord>(device, particles.count);
    count.fill(0);
    for_each(device, particles.count,
             Choose{particles, Kinematics(problem), largest_key, records.data(), count.data()});
    const auto found = records.download(static_cast<i64>(count.download()[0]));
    sample.insert(sample.end(), found.begin(), found.end());
  });
  return sample;
}

}  // namespace tonks
