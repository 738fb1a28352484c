#include "kernels/diagnostics/particle_sampler.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "kernels/backend/atomic.hpp"
#include "kernels/backend/for_each.hpp"
#include "kernels/diagnostics/kinematics.hpp"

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

void sort_records(std::vector<ParticleRecord>& records) {
  std::sort(records.begin(), records.end(), [](const ParticleRecord& a, const ParticleRecord& b) {
    return std::tie(a.key, a.position, a.velocity) < std::tie(b.key, b.position, b.velocity);
  });
}

}  // namespace

ParticleSampler::ParticleSampler(const Population& population, i64 alive, i64 wanted,
                                 const Synchronizer& synchronizer)
    : total_(alive),
      wanted_(std::min(wanted, total_)),
      pieces_(std::max<i64>(divide_up(wanted_, kPiece), 1)) {
  // The keys are uniformly distributed. So this fraction of their range contains enough particles, with a
  // margin of six standard deviations.
  const double enough = static_cast<double>(wanted_) + 6 * std::sqrt(wanted_) + 20;
  const double part = enough / static_cast<double>(std::max(total_, i64{1}));
  if (part < 1) largest_key_ = static_cast<u64>(std::ldexp(part, 64));

  Device& device = population.run.device;
  own_.reserve(
      static_cast<i64>(std::min(1.1 * part, 1.0) * static_cast<double>(population.particles.count())));
  Buffer<ParticleRecord> records;
  Buffer<u64> count(device, 1);
  synchronizer.visit(population, [&](const ParticleView& particles) {
    if (records.size() == 0) records = Buffer<ParticleRecord>(device, particles.count);
    count.fill(0);
    for_each(
        device, particles.count,
        Choose{particles, Kinematics(population.run.problem), largest_key_, records.data(), count.data()});
    const auto found = records.download(static_cast<i64>(count.download()[0]));
    own_.insert(own_.end(), found.begin(), found.end());
  });
}

std::vector<ParticleRecord> ParticleSampler::own_records() && {
  sort_records(own_);
  return std::move(own_);
}

std::span<const ParticleRecord> ParticleSampler::own_part(i64 piece) const {
  const auto start = [&](i64 of) {
    if (of == pieces_) return own_.end();
    return std::partition_point(own_.begin(), own_.end(), [&](const ParticleRecord& one) {
      return one.key < largest_key_ / pieces_ * of;
    });
  };
  return {start(piece), start(piece + 1)};
}

void ParticleSampler::put_in_order(Communicator& ranks) {
  sort_records(own_);
  for (i64 piece = 0; piece < pieces_; ++piece) sizes_.push_back(std::ssize(own_part(piece)));
  ranks.sum(sizes_);
  i64 left = wanted_;
  for (i64& size : sizes_) left -= size = std::min(size, left);
}

std::vector<ParticleRecord> ParticleSampler::fetch(Communicator& ranks, i64 piece) const {
  std::vector<ParticleRecord> records = ranks.gather(own_part(piece));
  if (ranks.size() > 1) sort_records(records);
  records.resize(std::min(std::ssize(records), sizes_[piece]));
  return records;
}

void ParticleSampler::write_samples(Communicator& ranks, std::vector<ParticleSampler>& samplers,
                                    const std::function<void(const std::vector<ParticleSample>&)>& write) {
  struct Request {
    i64 species = -1;  ///< −1 when all pieces are written
    i64 piece = 0;
  };
  const auto ask = [&](Request request) {
    ranks.broadcast(request);
    return request;
  };
  std::vector<ParticleSample> samples;
  for (ParticleSampler& sampler : samplers) {
    sampler.put_in_order(ranks);
    samples.push_back({std::accumulate(sampler.sizes_.begin(), sampler.sizes_.end(), i64{0}), sampler.total_,
                       sampler.pieces_, [&, species = std::ssize(samples)](i64 piece) {
                         ask({species, piece});
                         return sampler.fetch(ranks, piece);
                       }});
  }
  if (ranks.is_first()) write(samples);
  if (samplers.empty()) return;
  for (Request request = ask({}); request.species >= 0; request = ask({}))
    std::ignore = samplers[request.species].fetch(ranks, request.piece);
}

}  // namespace tonks
