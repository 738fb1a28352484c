// Converts between the leapfrog velocity v(n − ½) and the velocity v(n) of a deck or an output file.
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

/// Takes some particles of a species from v(n) back to v(n − ½).
void step_back(const Population& population, const ParticleView& particles);

/// Advances copies of some particles of a species from v(n − ½) to v(n).
void synchronize(const Population& population, const ParticleView& copies);

/// Provides copies of the particles with x(n) and v(n). It copies one batch at a time, to save memory.
class Synchronizer {
 public:
  Synchronizer(const RunContext& run);

  /// The largest number of particles in a batch.
  static i64 count(const RunContext& run);
  static i64 bytes(const RunContext& run);

  void visit(const Population& population, const std::function<void(const ParticleView&)>& use) const;

 private:
  static constexpr i64 kSmallestBatch = 1 << 16;

  mutable Particles copies_;
};

}  // namespace tonks
