#pragma once

#include "core/problem/source_map.hpp"
#include "kernels/boundaries/particle_boundaries.hpp"

namespace tonks {

/// Makes the particles of one source. The host knows their number, so it does not wait for the device.
///
/// The kth particle is born when the source's integral over time passes k + ½, so no fraction of one is
/// lost, and a steady flux is evenly spaced.
class Injector {
 public:
  Injector(const RunContext& run, const Source& source);

  static i64 bytes(const Problem& problem, const Source& source);

  /// After the moves of a step. `numbered` counts, for each species, the particles that were loaded or have
  /// come from sources.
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
  int steps_;  ///< to a batch: one from a surface spans a move of its species
  SourceMap map_;
  std::array<Buffer<double>, 3> tables_;
  Buffer<Facet> facets_;
  DeviceFormulas formulas_;
  std::vector<Product> products_;
  i64 born_ = 0;
  double owed_ = 0.5;  ///< the part of the next particle that has built up
};

}  // namespace tonks
