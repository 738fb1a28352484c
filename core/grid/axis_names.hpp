// The names of the geometries, and of the axes and sides of a grid.
#pragma once

#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/grid/grid.hpp"

namespace tonks {

inline constexpr auto kGeometryNames = std::to_array<Named<Geometry>>({{Geometry::cartesian, "cartesian"},
                                                                       {Geometry::cylindrical, "cylindrical"},
                                                                       {Geometry::spherical, "spherical"}});

inline constexpr std::array<const char*, 3> kCartesianAxes{"x", "y", "z"};

/// The name of an axis, or of a stored component of a vector.
inline const char* axis_name(const Grid& grid, int axis) {
  return (grid.is_round() ? std::array{"r", "z", "theta"} : kCartesianAxes)[axis];
}

inline std::string side_name(const Grid& grid, int side) {
  return std::string(axis_name(grid, side / 2)) + (side % 2 == 0 ? "_low" : "_high");
}

/// The sides of the axes that the geometry can have.
inline std::vector<std::string> side_names(const Grid& grid) {
  std::vector<std::string> names(!grid.is_round() ? 6 : grid.geometry == Geometry::cylindrical ? 4 : 2);
  for (int side = 0; side < std::ssize(names); ++side) names[side] = side_name(grid, side);
  return names;
}

}  // namespace tonks
