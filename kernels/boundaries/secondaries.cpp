#include "kernels/boundaries/secondaries.hpp"

#include <bit>
#include <limits>

#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct EmitSecondaries {
  BoundaryPush boundary_push;
  Depositor depositor;
  const Impact* impacts;
  int emission;
  RandomStream random;
  double thermal_speed;
  double binding_energy;  ///< these three are for Thompson's spectrum
  double transferred;     ///< the largest fraction of its energy that the projectile can give to an atom
  double square_per_energy;
  u64* next_slot;

  [[nodiscard]] TONKS_HOST_DEVICE Vec3<double> velocity(const Impact& impact,
                                                        const std::array<double, 4>& uniform) const {
    if (binding_energy == 0)
      return emitted_velocity(impact.hit.normal, {{thermal_speed, thermal_speed, thermal_speed}}, {},
                              uniform);
    const double energy = thompson_energy(binding_energy, transferred * impact.energy, uniform[2]);
    return std::sqrt(square_per_energy * energy) *
           diffuse_direction(impact.hit.normal, uniform[0], uniform[1]);
  }

  TONKS_HOST_DEVICE void operator()(i64 k) const {
    const Impact impact = impacts[k];
    for (i64 child = 0; impact.emission == emission && child < impact.count; ++child) {
      const std::array<u64, 6> words = random.words(impact.seed + child);
      const Vec3<double> u = velocity(
          impact, {to_uniform(words[0]), to_uniform(words[1]), to_uniform(words[2]), to_uniform(words[3])});
      const i64 slot = BirthSlots{boundary_push.particles, next_slot}.take();
      if (slot >= 0 &&
          boundary_push.start_particle(slot, words[4], 0, impact.hit, u, impact.left, impact.weight))
        depositor(boundary_push.particles, slot,
                  {boundary_push.dynamics.charge, boundary_push.dynamics.unit});
    }
  }
};

/// In a checkpoint, an impact is its surface, point, normal, `left`, seed and count. If the absorbed species
/// has its own weights, the weight follows. For Thompson's spectrum, the energy follows.
constexpr std::size_t kImpactWords = 10;

void append_words(const Impact& impact, bool has_energy, std::vector<u64>& words) {
  words.push_back(impact.hit.surface);
  for (const Vec3<double>& vector : {impact.hit.point, impact.hit.normal}) {
    for (const double component : vector.component) words.push_back(std::bit_cast<u64>(component));
  }
  words.insert(words.end(), {std::bit_cast<u64>(impact.left), impact.seed, static_cast<u64>(impact.count)});
  if (impact.weight != 0) words.push_back(impact.weight);
  if (has_energy) words.push_back(std::bit_cast<u64>(impact.energy));
}

Impact impact_of(const u64* words, int emission, bool weighted, bool has_energy) {
  const auto real = [&](int k) { return std::bit_cast<double>(words[k]); };
  return {.hit = {static_cast<int>(words[0]), {{real(1), real(2), real(3)}}, {{real(4), real(5), real(6)}}},
          .left = real(7),
          .seed = words[8],
          .emission = emission,
          .count = static_cast<i64>(words[9]),
          .weight = weighted ? words[kImpactWords] : 0,
          .energy = has_energy ? real(kImpactWords + (weighted ? 1 : 0)) : 0};
}

double most_per_impact(const Problem& problem, const Emission& emission) {
  if (emission.emits < 0) return 0;
  if (!emission.vaughan && !emission.yield.is_constant()) return std::numeric_limits<double>::infinity();
  // At grazing incidence, Vaughan's yield is up to 1.4 times its peak.
  const double yield = emission.vaughan ? 1.4 * emission.vaughan->peak_yield : emission.yield({});
  // A sum with a uniform number can round up to the next integer.
  return std::floor(
      yield * problem.species[emission.species].weight / problem.species[emission.emits].weight + 1);
}

}  // namespace

double thermal_speed_of(const Problem& problem, int species, double temperature) {
  return std::sqrt(temperature / problem.species[species].mass) / scales_of(problem).velocity;
}

Secondaries::Secondaries(const RunContext& run, int emission)
    : run_(run),
      index_(emission),
      emission_(run.problem.emissions[emission]),
      per_impact_(most_per_impact(run.problem, emission_)) {}

/// If the absorbed species has the longer sub-cycle, its impacts are known too late to wait. They are then
/// spread over the last push of the secondaries.
bool Secondaries::waits() const {
  const std::vector<Species>& species = run_.problem.species;
  return species[emission_.species].subcycle % species[emission_.emits].subcycle != 0;
}

bool Secondaries::has_bound(i64 impacts) const {
  return !waits() && per_impact_ * static_cast<double>(impacts + 1) <= kMostUncounted;
}

void Secondaries::emit_uncounted(const Buffer<Impact>& impacts, const u64* count, i64 most,
                                 const BoundaryPush& push, Population& target) {
  create(impacts.data(), count, most, most * static_cast<i64>(per_impact_), push, target);
}

void Secondaries::emit(const Buffer<Impact>& impacts, i64 count, i64 secondaries, i64 step,
                       const BoundaryPush& push, Population& target) {
  const int own = target.species.subcycle;
  const int absorbed = run_.problem.species[emission_.species].subcycle;
  if (!waits()) return create(impacts.data(), nullptr, count, secondaries, push, target);

  const i64 wait = own - 1 - step % own;
  for (Impact impact : impacts.download(secondaries > 0 ? count : 0)) {
    impact.left = std::min((impact.left * std::min(absorbed, own) + static_cast<double>(wait)) / own, 1.0);
    if (impact.emission == index_) waiting_.push_back(impact);
  }
  if (wait > 0 || waiting_.empty()) return;
  i64 total = 0;
  for (const Impact& impact : waiting_) total += impact.count;
  if (staged_.size() < std::ssize(waiting_)) staged_ = Buffer<Impact>(run_.device, 2 * std::ssize(waiting_));
  run_.device.transfer(staged_.data(), waiting_.data(), waiting_.size() * sizeof(Impact));
  create(staged_.data(), nullptr, std::ssize(waiting_), total, push, target);
  waiting_.clear();
}

void Secondaries::create(const Impact* impacts, const u64* counted, i64 count, i64 secondaries,
                         BoundaryPush push, Population& target) {
  if (secondaries == 0) return;
  const auto renews_species = [&](const Emission& one) {
    return one.species == emission_.species && one.emits == one.species;
  };
  // Only one emission can count on the place of the absorbed particle.
  const bool replaces =
      counted != nullptr && per_impact_ == 1 &&
      std::ranges::find_if(run_.problem.emissions, renews_species) - run_.problem.emissions.begin() == index_;
  const BirthSlots slots = target.make_room(secondaries, replaces);
  const double mass = target.species.mass;
  const double incident = run_.problem.species[emission_.species].mass;
  push.particles = slots.particles;
  const EmitSecondaries body{push,
                             target.depositor(),
                             impacts,
                             index_,
                             {run_.problem.numerics.seed, emission_.key(), Purpose::birth},
                             thermal_speed_of(run_.problem, emission_.emits, emission_.temperature),
                             emission_.binding_energy,
                             4 * (mass / (mass + incident)) * (incident / (mass + incident)),
                             2 * std::pow(thermal_speed_of(run_.problem, emission_.emits, 1), 2),
                             slots.next};
  counted != nullptr ? for_each_counted(run_.device, counted, count, body)
                     : for_each(run_.device, count, body);
}

void Secondaries::serialize(Archive& archive) {
  std::vector<u64> words;
  const bool has_energy = emission_.binding_energy > 0;
  for (const Impact& impact : waiting_) append_words(impact, has_energy, words);
  if (!archive.restores()) words = run_.ranks.gather<u64>(words);
  if (archive.restores() || !words.empty()) archive.serialize_list(emission_.key() + "/waiting", words);
  const bool weighted = run_.problem.species[emission_.species].weighted;
  const std::size_t each = kImpactWords + (weighted ? 1 : 0) + (has_energy ? 1 : 0);
  for (std::size_t k = 0; archive.restores() && run_.ranks.is_first() && k + each <= words.size(); k += each)
    waiting_.push_back(impact_of(&words[k], index_, weighted, has_energy));
}

}  // namespace tonks
