#include "kernels/vitals.hpp"

#include <limits>

#include "core/scales.hpp"
#include "core/survey.hpp"
#include "kernels/for_each.hpp"

namespace tonks {
namespace {

struct LookAtSpeed {
  ParticleView particles;
  double runaway_square;
  double near_light_square;
  Vitals* vitals;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) square += particles.velocity(axis)[i] * particles.velocity(axis)[i];
    if (square < std::min(runaway_square, near_light_square) || !particles.alive(i)) return;
    atomic_count(!std::isfinite(square)     ? vitals->broken
                 : square >= runaway_square ? vitals->runaway
                                            : vitals->near_light);
  }
};

struct LookAtDensity {
  const u64* shares;
  u64 unit;
  double phase_square_per_particle;
  Vitals* vitals;

  TONKS_HOST_DEVICE void operator()(i64 node) const {
    const double phase_square =
        phase_square_per_particle * static_cast<double>(shares[node]) / static_cast<double>(unit);
    if (phase_square >= 1) atomic_add(vitals->unresolved, shares[node] / unit);
    if (phase_square >= 4) atomic_add(vitals->unstable, shares[node] / unit);
  }
};

}  // namespace

std::vector<Vitals> take_vitals(const Problem& problem, const std::vector<Population>& populations,
                                Buffer<Vitals>& room) {
  room.clear();
  const double near_light = problem.numerics.relativistic ? std::numeric_limits<double>::infinity()
                                                          : 0.5 * kSpeedOfLight / scales_of(problem).velocity;
  for (std::size_t i = 0; i < populations.size(); ++i) {
    const Population& population = populations[i];
    const Species& species = population.species;
    if (!species.mobile) continue;
    for_each(population.device, population.particles.count(),
             LookAtSpeed{population.particles.view(), population.tally_range.largest_square,
                         near_light * near_light, room.data() + i});
    const double phase = plasma_frequency(species, species.weight / problem.grid.cell_volume()) *
                         problem.time_of_move(species);
    // Every rank has the whole charge.
    if (problem.fields.self_consistent && population.device.ranks().is_first())
      for_each(
          population.device, population.charge.size(),
          LookAtDensity{population.charge.data(), population.dynamics.unit, phase * phase, room.data() + i});
  }
  std::vector<Vitals> all = room.download();
  if (!all.empty()) populations.front().device.ranks().sum(all);
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i].all = all[i].unresolved > 0 ? populations[i].census().alive : 0;
  return all;
}

}  // namespace tonks
