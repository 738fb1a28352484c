#pragma once

#include <string_view>
#include <vector>

#include "core/problem/problem.hpp"
#include "io/data/header_units.hpp"

namespace tonks {

struct ParticleFile {
  std::vector<PhasePoint> particles;
  std::vector<double> weights;  ///< empty if the file has no such column
  /// Which columns the file has: those of a PhasePoint, and the weight. The missing coordinates are 0.
  std::array<bool, 7> has{};
  StatedUnit unit;
};

/// Parses a CSV list of particles, which must lie in the box. Throws a ValueError whose message starts with
/// the line number.
ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic);

}  // namespace tonks
