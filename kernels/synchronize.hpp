// Between the leapfrog's velocities, which lag half a step, and those of a deck or a file, which do not.
#pragma once

#include <functional>

#include "kernels/population.hpp"

namespace tonks {

/// Takes v(0) back to v(−½) with E(0).
void start_leapfrog(Population& population);

/// Takes copies of some of a species' particles from v(n − ½) to v(n).
void synchronize(const Population& population, const ParticleView& copies);

/// Shows copies of the particles with x(n) and v(n), some at a time so that they take little memory.
class Synchronizer {
 public:
  Synchronizer(Device& device, const Problem& problem);

  /// The most particles that are shown at a time.
  static i64 count(const Device& device, const Problem& problem);
  static i64 bytes(const Device& device, const Problem& problem);

  void visit(const Population& population, const std::function<void(const ParticleView&)>& use) const;

 private:
  Particles copies_;
};

}  // namespace tonks
