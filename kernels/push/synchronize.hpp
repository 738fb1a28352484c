// Between the leapfrog's velocities, which lag half a step, and those of a deck or a file, which do not.
#pragma once

#include <functional>

#include "kernels/push/population.hpp"

namespace tonks {

/// The layout of copies that have only a position and a velocity.
inline ParticleLayout phase_space_layout(const Problem& problem) {
  return {problem.numerics.precision, problem.grid.dimensions};
}

/// Takes v(0) back to v(−½) with E(0).
void start_leapfrog(Population& population);

/// Takes copies of some of a species' particles from v(n − ½) to v(n).
void synchronize(const Population& population, const ParticleView& copies);

/// Shows copies of the particles with x(n) and v(n), some at a time so that they take little memory.
class Synchronizer {
 public:
  Synchronizer(const RunContext& run);

  /// The most particles that are shown at a time.
  static i64 count(const RunContext& run);
  static i64 bytes(const RunContext& run);

  void visit(const Population& population, const std::function<void(const ParticleView&)>& use) const;

 private:
  Particles copies_;
};

}  // namespace tonks
