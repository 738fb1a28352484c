#pragma once

#include <string_view>
#include <vector>

#include "core/problem/problem.hpp"
#include "io/data/header_units.hpp"

namespace tonks {

struct ParticleFile {
  std::vector<PhasePoint> particles;
  std::vector<double> weights;  ///< empty if the file has no such column
  std::vector<double> times;    ///< likewise
  /// Which columns the file has: those of a PhasePoint, the weight, the time and the step. The missing
  /// coordinates are 0.
  std::array<bool, 9> has{};
  StatedUnit unit;
  std::string warning;
};

/// Throws a ValueError that ends with `advice` if a particle has a coordinate that the grid lacks.
void require_on_grid(const PhasePoint& phase, const Grid& grid, const char* advice);

/// Parses a CSV list of particles. They must have times if the list is `timed`, and otherwise they must lie
/// in the box. Throws a ValueError whose message starts with the line number.
ParticleFile parse_particle_file(std::string_view text, const Grid& grid, bool relativistic,
                                 bool timed = false);

}  // namespace tonks
