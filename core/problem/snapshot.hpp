// What passes from a device to a file, in SI units and in host memory.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/base/precision.hpp"

namespace tonks {

struct ParticleRecord {
  std::array<double, 3> position;
  std::array<double, 3> velocity;
  u64 key;  ///< a hash of the particle, by which records are put in an order that every run repeats
};

/// The particles of one species for a file, which come in pieces so that nobody has to hold them all.
struct ParticleSample {
  i64 count;
  i64 among;  ///< the macro-particles of the species
  i64 pieces;
  std::function<std::vector<ParticleRecord>(i64)> piece;
};

/// Values on Grid::closed_nodes, the components of a node together.
struct FieldArray {
  std::string name;
  int components;
  RealView values;
};

}  // namespace tonks
