// The data that pass from a device to an output file, in SI units and in host memory.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/base/precision.hpp"

namespace tonks {

/// On a round grid, the position is (r, 0, z), and the velocity is (vr, vθ, vz).
struct ParticleRecord {
  std::array<double, 3> position;
  std::array<double, 3> velocity;
  u64 key;            ///< a hash of the particle. Sorting by it gives the same order in every run
  double weight = 1;  ///< relative to Species::weight
};

/// A particle that a surface has absorbed.
struct ImpactRecord {
  i64 step;
  double left;  ///< the fraction of the push that remains after the impact
  i64 surface;
  std::array<double, 6> phase;  ///< in the order of a PhasePoint
  u64 weight;                   ///< as it is stored, or 0 if the weights are equal
};

/// The particles of one species for a file. They are fetched in pieces, to limit the memory that is needed.
struct ParticleSample {
  i64 count;
  i64 total;  ///< the total number of macro-particles of the species
  i64 pieces;
  std::function<std::vector<ParticleRecord>(i64)> piece;
};

/// Values on Grid::closed_nodes. The components of one node are adjacent in memory.
struct FieldArray {
  std::string name;
  int components;
  RealView values;
};

}  // namespace tonks
