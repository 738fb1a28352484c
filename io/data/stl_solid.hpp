#pragma once

#include "core/grid/grid.hpp"
#include "core/problem/surfaces.hpp"
#include "io/data/meshes/mesh_library.hpp"

namespace tonks {

/// The part of an STL file, placed at `scale`·point + `shift`. A Cartesian grid takes its section at 0 along
/// the axes that it lacks. A round grid takes the half plane y = 0, x > 0. Throws a ValueError.
Solid read_solid(const std::filesystem::path& file, const Grid& grid, double scale, const MeshPoint& shift);

}  // namespace tonks
