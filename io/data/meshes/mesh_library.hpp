// The interface of the module that works on meshes with VTK's filters. Loading their libraries would double
// the start-up time of the program, so only a deck that needs them loads the module.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

using MeshPoint = std::array<double, 3>;

/// The closed surface of one or more bodies, in the coordinates of its file.
class ClosedSurface {
 public:
  virtual ~ClosedSurface() = default;

  /// Negative inside. The magnitude is the distance to the nearest triangle, or less.
  virtual double signed_distance(const MeshPoint& point) = 0;

  MeshPoint low{};
  MeshPoint high{};
};

class MeshLibrary {
 public:
  virtual ~MeshLibrary() = default;

  /// Throws a ValueError if the file is not STL, or if its surface is not closed.
  [[nodiscard]] virtual std::shared_ptr<ClosedSurface> read_stl(const std::filesystem::path& file) const = 0;

  /// The Delaunay triangulation of points between the origin and `size`: the indices of three or four corners
  /// for each simplex. For points in a plane, the last component of `size` is 0.
  [[nodiscard]] virtual std::vector<i64> triangulate(const std::vector<MeshPoint>& points,
                                                     const MeshPoint& size) const = 0;
};

/// Loads the module. Throws a ValueError if that fails.
const MeshLibrary& mesh_library();

}  // namespace tonks

extern "C" const tonks::MeshLibrary* tonks_mesh_library();
