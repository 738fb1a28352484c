#pragma once

#include "core/problem/source_map.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"

namespace tonks {

/// The bit of a source in Dynamics::emitters, or 0 if its particles need no surface layer.
int emitter_bit(const Problem& problem, const Source& source);

/// Injects the particles of one source. The host computes their number, so it does not wait for the device.
///
/// Let R(t) be the rate of the source, in macro-particles per second. Particle k = 0, 1, … is created at the
/// time t at which
///   ∫₀ᵗ R(t′) dt′ = k + ½.
/// The integral uses the midpoint rule in each step. So no fraction of a particle is lost, and a constant
/// rate gives evenly spaced particles. A particle from a surface moves for the rest of the push. A particle
/// from a volume source gets its starting position as x(n + 1).
class Injector {
 public:
  Injector(const RunContext& run, const Source& source);

  static i64 bytes(const Problem& problem, const Source& source);

  /// Call this after all pushes of a step. For each species, `numbered` counts the particles that were loaded
  /// or injected so far.
  void inject(std::vector<Population>& populations, const ParticleBoundaries& boundaries, i64 step,
              std::vector<i64>& numbered);

  void serialize(Archive& archive);

 private:
  struct Product {
    std::array<FormulaView, 3> temperature;
    std::array<FormulaView, 3> drift;
    Buffer<i64> tracked;
  };

  void set_time(double time);

  RunContext run_;
  const Source& source_;
  int steps_;  ///< the steps between two injections; for a surface source, the sub-cycle of its species
  SourceMap map_;
  std::array<Buffer<double>, 3> tables_;
  Buffer<Facet> facets_;
  DeviceFormulas formulas_;
  std::vector<Product> products_;
  i64 born_ = 0;
  double owed_ = 0.5;  ///< the fraction of the next particle that has accumulated
};

}  // namespace tonks
