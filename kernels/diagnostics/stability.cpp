#include "kernels/diagnostics/stability.hpp"

#include <limits>

#include "core/grid/metric.hpp"
#include "core/problem/estimates.hpp"
#include "core/problem/scales.hpp"
#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct CountFastParticles {
  ParticleView particles;
  double runaway_square;
  double near_light_square;
  StabilityCounts* stability;

  TONKS_HOST_DEVICE void operator()(i64 i) const {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) square += particles.velocity(axis)[i] * particles.velocity(axis)[i];
    if (square < std::min(runaway_square, near_light_square) || !particles.alive(i)) return;
    atomic_count(!std::isfinite(square)     ? stability->broken
                 : square >= runaway_square ? stability->runaway
                                            : stability->near_light);
  }
};

struct CountDenseNodes {
  const u64* charges;
  u64 unit;
  double phase_square_per_particle;
  StabilityCounts* stability;

  TONKS_HOST_DEVICE void operator()(i64 node) const {
    const double phase_square =
        phase_square_per_particle * static_cast<double>(charges[node]) / static_cast<double>(unit);
    if (phase_square >= 1) atomic_add(stability->unresolved, charges[node] / unit);
    if (phase_square >= 4) atomic_add(stability->unstable, charges[node] / unit);
  }
};

}  // namespace

std::vector<StabilityCounts> count_stability(const RunContext& run,
                                             const std::vector<Population>& populations,
                                             Buffer<StabilityCounts>& scratch) {
  const Problem& problem = run.problem;
  scratch.clear();
  const double near_light = problem.numerics.relativistic ? std::numeric_limits<double>::infinity()
                                                          : 0.5 * kSpeedOfLight / scales_of(problem).velocity;
  for (std::size_t i = 0; i < populations.size(); ++i) {
    const Population& population = populations[i];
    const Species& species = population.species;
    if (!species.mobile) continue;
    for_each(run.device, population.particles.count(),
             CountFastParticles{population.particles.view(), population.sum_range.largest_square,
                                near_light * near_light, scratch.data() + i});
    const double phase = plasma_frequency(species, species.weight / Metric(problem.grid).cell_volume()) *
                         problem.push_interval(species);
    // Every rank has the whole charge.
    if (problem.fields.self_consistent && run.ranks.is_first())
      for_each(run.device, population.charge.size(),
               CountDenseNodes{population.charge.data(), population.dynamics.unit, phase * phase,
                               scratch.data() + i});
  }
  std::vector<StabilityCounts> all = scratch.download();
  run.ranks.sum(all);
  return all;
}

}  // namespace tonks
