#pragma once

#include <string_view>
#include <vector>

#include "core/problem/problem.hpp"

namespace tonks {

struct ParticleFile {
  std::vector<PhasePoint> particles;
  std::array<bool, 6> has{};  ///< which columns it has; the others are 0
};

/// Reads the CSV text of particles in a box. Throws a ValueError that starts with the number of the line.
ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic);

}  // namespace tonks
