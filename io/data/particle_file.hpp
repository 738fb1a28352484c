#pragma once

#include <string_view>
#include <vector>

#include "core/problem/problem.hpp"
#include "io/data/header_units.hpp"

namespace tonks {

struct ParticleFile {
  std::vector<PhasePoint> particles;
  std::array<bool, 6> has{};  ///< which columns the file has. The missing coordinates are 0
  StatedUnit unit;
};

/// Parses a CSV list of particles, which must lie in the box. Throws a ValueError whose message starts with
/// the line number.
ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic);

}  // namespace tonks
