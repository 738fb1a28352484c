#pragma once

#include "io/data/meshes/mesh_library.hpp"

namespace tonks {

/// See MeshLibrary::read_stl.
std::shared_ptr<ClosedSurface> read_stl_surface(const std::filesystem::path& file);

}  // namespace tonks
