// The particles of a source that has a list.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/random.hpp"
#include "core/physics/relativity.hpp"
#include "core/problem/scales.hpp"
#include "kernels/boundaries/hit.hpp"
#include "kernels/parallel/run_context.hpp"
#include "kernels/particles/particle_view.hpp"

namespace tonks {

/// A particle of a source, before its first motion.
struct Newborn {
  Hit from;
  Vec3<double> u;
  double left;  ///< the fraction of the push that remains
  u64 id;
  int track;
  u64 weight;  ///< 0 for Species::weight
};

/// The time of a particle, in pushes of its species.
inline double push_of_birth(const Problem& problem, const Source& source, const TimedParticle& particle) {
  return particle.time / problem.push_interval(problem.species[source.products.front().species]);
}

/// The number of listed particles that are born in the first `pushes` pushes.
inline i64 born_within(const Problem& problem, const Source& source, i64 pushes) {
  const auto is_born = [&](const TimedParticle& one) {
    return push_of_birth(problem, source, one) < static_cast<double>(pushes);
  };
  return std::ranges::partition_point(source.listed, is_born) - source.listed.begin();
}

/// This rank's part of the list.
inline std::vector<Newborn> listed_newborns(const RunContext& run, const Source& source) {
  const Problem& problem = run.problem;
  const Grid& grid = problem.grid;
  const Species& species = problem.species[source.products.front().species];
  const RandomStream ids(problem.numerics.seed, source.key(), Purpose::birth);
  const Partition partition = run.ranks.partition(std::ssize(source.listed));
  std::vector<Newborn> all(partition.count);
  for (i64 k = 0; k < partition.count; ++k) {
    const TimedParticle& particle = source.listed[partition[k]];
    const PhasePoint& phase = particle.phase;
    Hit from{source.surface};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      from.point[axis] = std::clamp(grid.fraction(axis, phase[axis]), 0.0, 1.0) * grid.cells[axis];
    const Vec3<double> u =
        lorentz_boost({}, {{phase[3], phase[4], phase[5]}}, problem.numerics.inverse_c_squared());
    const double push = push_of_birth(problem, source, particle);
    all[k] = {.from = from,
              .u = (1 / scales_of(problem).velocity) * u,
              .left = 1 - (push - std::floor(push)),
              .id = ids.words(partition[k])[4],
              .track = 0,
              .weight = particle.weight > 0 && species.weighted
                            ? stored_weight(std::ldexp(particle.weight / species.weight, species.weight_bits))
                            : 0};
  }
  return all;
}

}  // namespace tonks
